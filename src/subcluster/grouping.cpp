#include "subcluster/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "core/sorting.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

/// Min-max scaling. A constant column says nothing about a row's place, and is left out.
class UnitBox {
 public:
  UnitBox(MatrixView points, std::span<const Keyed> rows, Workers& workers) : points_(points) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const std::size_t cols = points.cols();
    const std::size_t stride = cols + kCacheLine;
    std::vector lows(workers.count() * stride, kInfinity);
    std::vector highs(workers.count() * stride, -kInfinity);
    workers.for_ranges({rows.size(), cols + 4}, [&](Range range) {
      double* low = &lows[range.worker * stride];
      double* high = &highs[range.worker * stride];
      with_element_type(points.type(), [&]<class T>(T) {
        for (const Keyed& item : rows.subspan(range.begin, range.size())) {
          const T* values = fetch_row<T>(points, item.row);
          for (std::size_t col = 0; col < cols; ++col) {
            low[col] = std::min<double>(low[col], values[col]);
            high[col] = std::max<double>(high[col], values[col]);
          }
        }
      });
    });
    for (std::size_t col = 0; col < cols; ++col) {
      for (std::size_t other = stride + col; other < lows.size(); other += stride) {
        lows[col] = std::min(lows[col], lows[other]);
        highs[col] = std::max(highs[col], highs[other]);
      }
      if (lows[col] < highs[col]) sides_.push_back({col, lows[col], highs[col] - lows[col]});
    }
  }

  /// With no columns that vary, there is one, of zeros.
  std::size_t cols() const { return std::max<std::size_t>(sides_.size(), 1); }

  void scale(std::size_t row, std::span<double> out) const {
    with_element_type(points_.type(), [&]<class T>(T) {
      const T* values = fetch_row<T>(points_, row);
      for (std::size_t i = 0; i < sides_.size(); ++i) {
        out[i] = (values[sides_[i].col] - sides_[i].low) / sides_[i].length;
      }
    });
  }

 private:
  struct Side {
    std::size_t col;
    double low;
    double length;
  };
  MatrixView points_;
  std::vector<Side> sides_;
};

/// Squared, if Euclidean.
double distance_to_diagonal_at(double place, std::span<const double> row, Metric metric) {
  double sum = 0;
  for (const double value : row) {
    sum +=
        metric == Metric::manhattan ? std::abs(value - place) : (value - place) * (value - place);
  }
  return sum;
}

/// The nearest landmark's number, the lowest in a tie, plus a fraction that orders its rows along
/// the diagonal. The distance is convex along that, and least at the row's mean, or its median.
double place_among_landmarks(std::span<double> row, std::size_t landmarks, Metric metric) {
  const double mean =
      std::ranges::fold_left(row, 0.0, std::plus{}) / static_cast<double>(row.size());
  const auto gaps = static_cast<double>(landmarks - 1);
  double nearest = mean;
  if (metric == Metric::manhattan) {
    const auto median = row.begin() + (std::ssize(row) - 1) / 2;
    std::ranges::nth_element(row, median);
    nearest = *median;
  }
  const auto below = static_cast<double>(static_cast<std::int64_t>(nearest * gaps));
  if (below == gaps) return below + mean / 2;
  const bool is_above = metric == Metric::manhattan
                            ? distance_to_diagonal_at((below + 1) / gaps, row, metric) <
                                  distance_to_diagonal_at(below / gaps, row, metric)
                            : nearest * gaps - below > 0.5;
  return below + (is_above ? 1 : 0) + mean / 2;
}

/// Adds the ends of `parts` groups of one size, up to `end`.
void cut_evenly(std::vector<std::size_t>& starts, std::size_t end, std::size_t parts) {
  const std::size_t rows = end - starts.back();
  for (std::size_t part = 0; part < std::min(parts, rows); ++part) {
    starts.push_back(starts.back() + rows / parts + (part < rows % parts ? 1 : 0));
  }
}

}  // namespace

Groups group_by_landmarks(MatrixView points, const Weights& weights, const Compression& compression,
                          std::size_t usual_rows, Workers& workers) {
  const Buffer<Keyed> memory(points.rows());
  std::size_t size = 0;
  for (std::size_t row = 0; row < points.rows(); ++row) {
    if (weights[row] > 0) memory[size++].row = row;
  }
  if (size == 0) return {{}, {0}};
  const std::span items(memory.data(), size);
  const bool is_open = compression.n_subclusters == 0;
  const std::size_t count = is_open ? ceil_div(size, usual_rows) : compression.n_subclusters;
  const Metric metric = compression.landmark_metric;

  const UnitBox box(points, items, workers);
  workers.for_ranges({size, 8 * box.cols()}, [&](Range range) {
    std::vector<double> row(box.cols());
    for (Keyed& item : items.subspan(range.begin, range.size())) {
      box.scale(item.row, row);
      item.key = compression.scheme == Scheme::equal ? distance_to_diagonal_at(0, row, metric)
                                                     : place_among_landmarks(row, count, metric);
    }
  });
  sort_by_key(items, workers);

  Groups groups{large_vector<std::size_t>(size, 0), {0}};
  std::ranges::transform(items, groups.rows.begin(), &Keyed::row);
  if (compression.scheme == Scheme::equal) cut_evenly(groups.starts, size, count);
  while (groups.starts.back() < size) {
    const std::size_t begin = groups.starts.back();
    const double next_landmark = std::floor(items[begin].key) + 1;
    const std::size_t end =
        std::ranges::lower_bound(items, next_landmark, {}, &Keyed::key) - items.begin();
    // A group's work grows as the square of its size, and skewed data puts most rows in one.
    cut_evenly(groups.starts, end, is_open ? ceil_div(end - begin, 2 * usual_rows) : 1);
  }
  return groups;
}

}  // namespace nucleate
