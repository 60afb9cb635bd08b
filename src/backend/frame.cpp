#include "backend/frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

std::vector<std::size_t> frame_sample(std::size_t rows) {
  std::vector<std::size_t> sample(std::min<std::size_t>(rows, 256));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i * rows / sample.size();
  return sample;
}

HostFrame frame_about(MatrixView sample, double largest, bool has_floats) {
  HostFrame frame{std::vector<double>(sample.cols())};
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    for (std::size_t col = 0; col < sample.cols(); ++col) frame.origin[col] += sample(row, col);
  }
  for (double& value : frame.origin) value /= static_cast<double>(sample.rows());
  // With a larger unit, the bounds would not cover the reference's underflow.
  const double least = has_floats ? 0x1p-80 : 1 / kMaxValue;
  if (largest > 0) frame.unit = std::ldexp(1.0, 40 - std::ilogb(std::max(largest, least)));
  return frame;
}

HostFrame frame_of(const MetricRows& rows) {
  const std::vector<std::size_t> picked = frame_sample(rows.size());
  Matrix sample(ElementType::float64, picked.size(), rows.cols());
  double largest = 0;
  for (std::size_t i = 0; i < picked.size(); ++i) {
    const MatrixView row(rows.row(picked[i]), rows.type(), 1, rows.cols());
    for (std::size_t col = 0; col < rows.cols(); ++col) {
      const double value = mutable_row_of<double>(sample, i)[col] =
          row(0, col) * rows.factor(picked[i]);
      largest = std::max(largest, std::abs(value));
    }
  }
  return frame_about(sample, largest * 0x1p20, /*has_floats=*/false);
}

}  // namespace nucleate
