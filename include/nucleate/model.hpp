// A fitted model with all that it needs to label other rows, and its file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nucleate/communicator.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/metric.hpp"
#include "nucleate/rows.hpp"
#include "nucleate/stop_reason.hpp"

namespace nucleate {

/// What a matrix's columns were in the table that they came from.
struct Columns {
  std::vector<std::string> names;      ///< Empty if they had none.
  std::vector<std::size_t> positions;  ///< One for each column.
  std::size_t file_cols = 0;           ///< How many the table had.
  /// For each column of text, the category that each number stands for.
  std::map<std::size_t, std::vector<std::string>> categories;
};

/// A value becomes (value - offset) / scale. Without offsets, values stay as they are.
struct Scaling {
  enum class Kind {
    none,
    standard,  ///< To mean 0 and deviation 1.
    minmax,    ///< To the range from 0 to 1.
  };

  std::vector<double> offsets;
  std::vector<double> scales;  ///< 1 for a constant column.

  /// With a communicator, on the rows of all its ranks.
  static Scaling fit(MatrixView points, Kind kind, const Communicator* communicator = nullptr);
  /// These keep the element type, and any NaN.
  Matrix apply(MatrixView points) const;
  Matrix undo(MatrixView scaled) const;
};

/// `Scaling::apply` without a copy. The scaling must have offsets, and outlive it.
class ScaledRows final : public RowReader {
 public:
  ScaledRows(MatrixView points, const Scaling& scaling);

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  void prefetch(std::size_t row) const override;

 private:
  MatrixView points_;
  const Scaling& scaling_;
};

struct Model {
  std::string estimator;  ///< Its class in Python, such as "KMeans" or "KMedoids".
  Matrix centers;         ///< In scaled units. None for medoids of a cost matrix.
  Distance distance;
  Columns columns;
  Scaling scaling;
  std::vector<std::size_t> medoids;  ///< Their rows in the fit; none for means.
  double inertia = 0;
  std::size_t n_iter = 0;
  StopReason stop_reason = StopReason::converged;
  /// A JSON object with the fit's "parameters", and any other "attributes", by their Python names.
  std::string details = "{}";

  std::size_t n_clusters() const { return medoids.empty() ? centers.rows() : medoids.size(); }
};

/// The label of a row that has nothing to be judged by.
inline constexpr std::int32_t kNoCluster = -1;

/// Labels rows that are in the original units; or, for medoids of a cost matrix, their costs at the
/// fitted rows. With `has_blanks`, a NaN is a blank, and its row is judged by its other columns.
std::vector<std::int32_t> predict(const Model& model, MatrixView points, bool has_blanks = false,
                                  const Execution& execution = {});

/// The file is written whole or not at all. docs/files.md has its format.
void save(const Model& model, const std::string& path);
/// Rejects a file that is damaged, or is from a later version.
Model load(const std::string& path);

}  // namespace nucleate
