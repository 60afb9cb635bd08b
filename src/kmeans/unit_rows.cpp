#include "kmeans/unit_rows.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/limits.hpp"
#include "core/memory_budget.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

/// In one fixed order.
template <class T>
double squares_of(const T* values, std::size_t cols, double scale) {
  std::array<double, 8> lanes{};
  const auto add = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[first + i] * scale;
      lanes[i] += value * value;
    }
  };
  for (std::size_t col = 0; col + 8 <= cols; col += 8) add(col, 8);
  add(cols / 8 * 8, cols % 8);
  return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
         ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

template <class T>
bool is_unit(double squares, std::size_t cols) {
  const double rounding =
      std::is_same_v<T, float> ? 0x1p-22 : 0x1p-52 * (static_cast<double>(cols) / 8 + 8);
  return std::abs(squares - 1) <= rounding;
}

/// Returns the squared length, but 1 for a row too small to square.
template <class T>
double normalise(const T* values, std::size_t cols, T* out) {
  double squares = squares_of(values, cols, 1);
  const double lift = squares < 1e-200 ? 0x1p650 : 1;
  if (lift != 1) squares = squares_of(values, cols, lift);
  const double scale = squares == 0 || is_unit<T>(squares, cols) ? 1 : 1 / std::sqrt(squares);
  for (std::size_t col = 0; col < cols; ++col)
    out[col] = static_cast<T>(values[col] * lift * scale);
  return lift != 1 && squares > 0 ? 1 : squares;
}

}  // namespace

bool is_spherical(Metric metric) {
  if (metric != Metric::euclidean && metric != Metric::cosine) {
    reject("the metric of k-means is euclidean or cosine, not ", to_string(metric),
           "; k-medoids has the others");
  }
  return metric == Metric::cosine;
}

void normalise_center(Matrix& centers, std::size_t row) {
  with_element_type(centers.type(), [&]<class T>(T) {
    T* values = mutable_row_of<T>(centers, row);
    if (normalise(values, centers.cols(), values) == 0) values[0] = 1;
  });
}

Matrix unit_centers(ElementType type, MatrixView centers) {
  Matrix copy(type, centers);
  check_not_too_large(copy, magnitudes_of(copy), kCentersName);
  for (std::size_t row = 0; row < copy.rows(); ++row) normalise_center(copy, row);
  return copy;
}

UnitRows::UnitRows(MatrixView points, std::size_t max_memory, Workers& workers) : view_(points) {
  const std::size_t cols = points.cols();
  const Loop loop{points.rows(), 2 * cols + 30};
  with_element_type(points.type(), [&]<class T>(T) {
    std::atomic<bool> are_units = true;
    workers.for_ranges(loop, [&](Range range) {
      for (std::size_t row = range.begin; row < range.end && are_units; ++row) {
        if (!is_unit<T>(squares_of(row_of<T>(points, row), cols, 1), cols)) are_units = false;
      }
    });
    if (are_units) return;

    bytes_ = points.rows() * cols * sizeof(T);
    check_budget(max_memory, bytes_);
    copy_ = Buffer<std::byte>(bytes_);
    view_ = {copy_.data(), points.type(), points.rows(), cols};
    std::atomic<bool> is_suspect = false;
    std::mutex mutex;
    workers.for_ranges(loop, [&](Range range) {
      for (std::size_t row = range.begin; row < range.end; ++row) {
        const double squares = normalise(row_of<T>(points, row), cols,
                                         reinterpret_cast<T*>(copy_.data()) + row * cols);
        if (!(squares < kMaxValue * kMaxValue)) is_suspect = true;
        if (squares != 0) continue;
        const std::lock_guard<std::mutex> lock(mutex);
        zero_rows_.push_back(row);
      }
    });
    if (is_suspect) check_not_too_large(points, magnitudes_of(points, workers), kPointsName);
  });
  std::ranges::sort(zero_rows_);
}

const Weights& UnitRows::without_zero_rows(const Weights& weights) {
  if (zero_rows_.empty()) return weights;
  std::vector<double> values(view_.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = weights[row];
  for (const std::size_t row : zero_rows_) values[row] = 0;
  bytes_ += values.size() * sizeof(double);
  return nonzero_weights_.emplace(std::move(values));
}

double UnitRows::loss(double squares, const Weights& weights) const {
  double zero_weight = 0;
  for (const std::size_t row : zero_rows_) zero_weight += weights[row];
  return squares / 2 + zero_weight;
}

void UnitRows::label_zero_rows(std::span<std::int32_t> labels, std::size_t each) const {
  for (const std::size_t row : zero_rows_)
    std::iota(&labels[row * each], &labels[row * each] + each, 0);
}

}  // namespace nucleate
