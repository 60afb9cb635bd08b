#pragma once

#include <cstddef>
#include <vector>

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/sources/row_source.hpp"

namespace nucleate::cpu {

/// Rows of any metric as floats that a tile can compare, and the slack that covers their rounding.
class RowEmbedding {
 public:
  RowEmbedding(const RowSource& source, const CostKernels& kernels);

  /// Never `codes`, which can stand in for `squares`.
  Comparison comparison() const { return comparison_; }
  Curve curve() const { return curve_; }
  std::size_t cols() const { return cols_; }
  /// What lengths are multiplied by.
  double scale() const { return scale_; }
  /// What costs are multiplied by.
  double unit() const { return unit_; }

  /// Writes `cols()` floats, perhaps padded to whole vectors, and returns the slack.
  float embed(const MetricRows& rows, std::size_t row, float* out) const;

 private:
  void choose_frame(const MetricRows& rows);
  template <class T>
  float embed_by_column(const T* values, float* out) const;

  const RowSource& source_;
  const CostKernels& kernels_;
  Comparison comparison_;
  Curve curve_ = Curve::straight;
  std::size_t cols_;
  std::vector<double> origin_;
  double scale_ = 1;
  double unit_ = 1;
};

}  // namespace nucleate::cpu
