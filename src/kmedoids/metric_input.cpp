#include "kmedoids/metric_input.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/rows/column_ranges.hpp"
#include "core/typed_rows.hpp"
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

void check_points(MatrixView rows, Metric metric, bool is_fit, Workers& workers,
                  const Peers& peers) {
  const bool has_squares = metric == Metric::euclidean || metric == Metric::sqeuclidean;
  checked_magnitudes(rows, is_fit && has_squares, peers, workers, metric == Metric::gower);
  if (metric == Metric::haversine) check_angles(rows, kPointsName);
}

void check_medoids(MatrixView rows, Metric metric) {
  check_not_too_large(rows, magnitudes_of(rows), kCentersName, metric == Metric::gower);
  if (metric == Metric::haversine) check_angles(rows, kCentersName);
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

Distance fit_distance(MatrixView rows, Metric metric, std::span<const std::size_t> categorical,
                      const Peers& peers) {
  if (metric != Metric::gower) {
    if (!categorical.empty())
      reject("categorical columns need the gower metric, not ", to_string(metric));
    return {metric};
  }
  Distance distance{metric};
  for (const auto [low, high] : column_ranges(rows, peers)) {
    distance.ranges.push_back(std::max(high - low, 0.0));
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
