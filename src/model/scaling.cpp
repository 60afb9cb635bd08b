#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "nucleate/model.hpp"

namespace nucleate {
namespace {

template <class Change>
Matrix changed(const Scaling& scaling, MatrixView points, const Change& change) {
  Matrix result(points.type(), points);
  if (scaling.offsets.empty()) return result;
  if (points.cols() != scaling.offsets.size() || points.cols() != scaling.scales.size()) {
    reject("there are ", points.cols(), " columns, but the scaling is for ",
           scaling.offsets.size());
  }
  with_element_type(points.type(), [&]<class T>(T) {
    for (std::size_t row = 0; row < points.rows(); ++row) {
      T* values = mutable_row_of<T>(result, row);
      for (std::size_t col = 0; col < points.cols(); ++col) {
        values[col] =
            static_cast<T>(change(values[col], scaling.offsets[col], scaling.scales[col]));
      }
    }
  });
  return result;
}

template <class Visit>
void for_each_value(MatrixView points, const Visit& visit) {
  for (std::size_t row = 0; row < points.rows(); ++row) {
    for (std::size_t col = 0; col < points.cols(); ++col) visit(col, points(row, col));
  }
}

}  // namespace

Scaling Scaling::fit(MatrixView points, Kind kind) {
  if (kind == Kind::none) return {};
  check_shape(points, kPointsName);
  check_not_too_large(points, magnitudes_of(points), kPointsName);
  const std::size_t cols = points.cols();
  Scaling scaling{std::vector<double>(cols), std::vector<double>(cols)};
  auto& [offsets, scales] = scaling;
  convert_row(points, 0, offsets.data());
  if (kind == Kind::minmax) {
    for_each_value(points, [&](auto col, double x) {
      scaling.offsets[col] = std::min(scaling.offsets[col], x);
    });
    for_each_value(points, [&](auto col, double x) {
      scaling.scales[col] = std::max(scaling.scales[col], x - scaling.offsets[col]);
    });
  } else {
    // From the first row, so that a constant column's deviation is exactly zero.
    const auto rows = static_cast<double>(points.rows());
    std::vector<double> sums(cols);
    for_each_value(points, [&](auto col, double x) { sums[col] += x - scaling.offsets[col]; });
    for (std::size_t col = 0; col < cols; ++col) offsets[col] += sums[col] / rows;
    for_each_value(points, [&](auto col, double x) {
      scaling.scales[col] += (x - scaling.offsets[col]) * (x - scaling.offsets[col]);
    });
    for (double& scale : scales) scale = std::sqrt(scale / rows);
  }
  std::ranges::replace(scales, 0.0, 1.0);
  return scaling;
}

Matrix Scaling::apply(MatrixView points) const {
  return changed(*this, points,
                 [](double x, double offset, double scale) { return (x - offset) / scale; });
}

Matrix Scaling::undo(MatrixView scaled) const {
  return changed(*this, scaled,
                 [](double x, double offset, double scale) { return x * scale + offset; });
}

}  // namespace nucleate
