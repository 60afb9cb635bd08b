#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/fixed_grid.hpp"
#include "core/magnitudes.hpp"
#include "core/weights.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate {

/// The grids that hold any sum of one data set's weighted rows exactly. Copies share them.
class SumFormat {
 public:
  /// For sums of up to `rows` rows like the points.
  SumFormat(MatrixView points, Magnitudes values, const Weights& weights, std::size_t rows);

  const SumLayout& layout() const { return layout_; }
  /// Doubles per cluster.
  std::size_t record_size() const {
    return layout_.values.limbs * layout_.cols + layout_.weights.limbs;
  }

 private:
  std::shared_ptr<const std::vector<double>> value_splitters_;
  std::shared_ptr<const std::vector<double>> weight_splitters_;
  SumLayout layout_{};
};

/// Each cluster's exact weight and weighted sum of rows. Threads may work on different clusters.
class ClusterSums {
 public:
  ClusterSums(SumFormat format, std::size_t clusters);

  const SumFormat& format() const { return format_; }
  std::size_t clusters() const { return changed_.size(); }

  const double* record(std::size_t cluster) const {
    return &records_[cluster * format_.record_size()];
  }
  /// The record that `deposit_row` adds to. Asking for it marks the cluster as changed.
  double* edit(std::size_t cluster) {
    changed_[cluster] = 1;
    return &records_[cluster * format_.record_size()];
  }
  /// Adds a row of `points`; a negative weight takes it out.
  void add_row(std::size_t cluster, MatrixView points, std::size_t row, double weight);
  /// Adds in the changed clusters of `changes`, and leaves it at zero.
  void absorb(ClusterSums& changes);
  void clear();
  /// All clusters as one.
  ClusterSums total() const;

  double weight(std::size_t cluster) const;
  bool is_empty(std::size_t cluster) const { return weight(cluster) == 0; }
  /// Writes the mean of a cluster that is not empty to the same row of `centers`.
  void write_mean(std::size_t cluster, Matrix& centers) const;
  /// The clusters that changed since the last call.
  std::vector<std::size_t> take_changed();

 private:
  SumFormat format_;
  std::vector<double> records_;
  std::vector<std::uint8_t> changed_;
};

}  // namespace nucleate
