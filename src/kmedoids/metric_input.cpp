#include "kmedoids/metric_input.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

void check_angles(MatrixView rows, std::string_view name) {
  if (rows.cols() != 2) {
    reject("haversine needs 2 columns, latitude and longitude, but there are ", rows.cols(), " in ",
           name);
  }
  // A little over, since a float's right angle is.
  constexpr double kRightAngle = std::numbers::pi / 2 * (1 + 1e-6);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    if (std::abs(rows(row, 0)) <= kRightAngle && std::abs(rows(row, 1)) <= 4 * kRightAngle)
      continue;
    reject("haversine needs latitude, then longitude, in radians, but row ", row, " of ", name,
           " (counting from 0) is ", rows(row, 0), ", ", rows(row, 1));
  }
}

}  // namespace

void check_rows(MatrixView rows, Metric metric, std::string_view name, bool is_fit,
                Workers& workers) {
  const Magnitudes found = magnitudes_of(rows, workers);
  check_not_too_large(rows, found, name, /*allows_nan=*/metric == Metric::gower);
  if (is_fit && (metric == Metric::euclidean || metric == Metric::sqeuclidean)) {
    check_values(rows, found, name);
  }
  if (metric == Metric::haversine) check_angles(rows, name);
}

bool looks_like_distances(MatrixView rows) {
  if (rows.rows() != rows.cols() || rows.rows() < 3) return false;
  double largest = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (rows(i, i) != 0 || rows(0, i) < 0 || std::abs(rows(0, i) - rows(i, 0)) > 1e-5 * rows(0, i))
      return false;
    largest = std::max(largest, rows(0, i));
  }
  return largest > 0;
}

Distance fit_distance(MatrixView rows, Metric metric, std::span<const std::size_t> categorical) {
  if (metric != Metric::gower) {
    if (!categorical.empty())
      reject("categorical columns need the gower metric, not ", to_string(metric));
    return {metric};
  }
  std::vector lows(rows.cols(), std::numeric_limits<double>::infinity());
  std::vector highs(rows.cols(), -std::numeric_limits<double>::infinity());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (std::size_t col = 0; col < rows.cols(); ++col) {
      // With the value second, these pass over a NaN.
      lows[col] = std::min(lows[col], rows(row, col));
      highs[col] = std::max(highs[col], rows(row, col));
    }
  }
  Distance distance{metric, std::move(highs)};
  for (std::size_t col = 0; col < rows.cols(); ++col) {
    distance.ranges[col] = std::max(distance.ranges[col] - lows[col], 0.0);
  }
  for (const std::size_t col : categorical) {
    if (col >= rows.cols())
      reject("column ", col, " is listed as categorical, but there are ", rows.cols());
    distance.ranges[col] = 0;
  }
  return distance;
}

void check_distance(const Distance& distance, std::size_t cols) {
  const std::size_t wanted = distance.metric == Metric::gower ? cols : 0;
  if (distance.ranges.size() != wanted) {
    reject("the distance has ", distance.ranges.size(), " ranges, but ", to_string(distance.metric),
           " needs ", wanted);
  }
  for (const double range : distance.ranges) {
    if (!(range >= 0 && range <= 2 * kMaxValue)) reject("a column's range cannot be ", range);
  }
}

}  // namespace nucleate
