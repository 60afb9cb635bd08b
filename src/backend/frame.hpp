// Where a device's screen puts rows: (row - origin) * unit. Any frame is right, and the nearer the
// rows are to its origin, the less rounding loses.
#pragma once

#include <cstddef>
#include <vector>

#include "backend/sources/row_source.hpp"

namespace nucleate {

struct HostFrame {
  std::vector<double> origin;
  double unit = 1;  ///< A power of two.
};

/// Rows to take a frame from: evenly spread, and at most 256.
std::vector<std::size_t> frame_sample(std::size_t rows);

/// About the sample's mean, with `largest` at 2^40. With `has_floats`, the unit fits a float.
HostFrame frame_about(MatrixView sample, double largest, bool has_floats);

/// With the largest value of a sample at 2^20, which leaves room for rows far larger.
HostFrame frame_of(const MetricRows& rows);

}  // namespace nucleate
