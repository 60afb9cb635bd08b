// Cosine k-means is k-means among rows and centres of unit length: 1 - cos is half their squared
// distance.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/rows/sparse_rows.hpp"
#include "core/weights.hpp"
#include "core/workers.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

/// Whether it is the cosine. Rejects a metric that k-means does not have.
bool is_spherical(Metric metric);

/// Scales a row to unit length, unless it is within rounding of that. Zeros become the first axis.
void normalise_center(Matrix& centers, std::size_t row);
/// A checked and normalised copy.
Matrix unit_centers(ElementType type, MatrixView centers);

/// The points, scaled to unit length and rounded to their type as they are read.
class UnitRows final : public RowReader {
 public:
  /// `points` are on the host.
  UnitRows(MatrixView points, Workers& workers, const Peers& peers = {});

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  void prefetch(std::size_t row) const override { prefetch_row(points_, row); }
  bool favours_runs() const override { return nucleate::favours_runs(points_); }
  /// The points themselves if none changes, and a copy if they are sparse.
  MatrixView view() const override;

  std::size_t bytes() const { return bytes_; }

  /// The weights, or a copy with none for the zero rows, which are at 1 from everything. That may
  /// leave no weight at all.
  const Weights& without_zero_rows(const Weights& weights);
  /// From the weighted sum of the other rows' squared distances.
  double loss(double squares, const Weights& weights) const;
  /// Gives the zero rows the first centres, as for any tie.
  void label_zero_rows(std::span<std::int32_t> labels, std::size_t each = 1) const;
  /// Turns `each` Euclidean distances a row into 1 - cos.
  template <class T>
  void to_cosine(std::span<T> distances, std::size_t each) const {
    for (T& distance : distances) distance = std::min<T>(distance * distance / 2, 2);
    for (const std::size_t row : zero_rows_) std::fill_n(&distances[row * each], each, T{1});
  }

 private:
  /// Sets the factors, and lists the zero rows.
  void measure(Workers& workers);
  void copy_entries(Workers& workers);

  MatrixView points_;
  Peers peers_;
  /// What each row is multiplied by; 0 if it is too small for one factor. None if all are 1.
  Buffer<double> factors_;
  std::optional<RowCopy> entries_;
  std::size_t bytes_ = 0;
  std::vector<std::size_t> zero_rows_;
  std::optional<Weights> nonzero_weights_;
};

}  // namespace nucleate
