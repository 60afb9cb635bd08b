#include "kmeans/unit_rows.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"
#include "core/unit_length.hpp"
#include "core/validation.hpp"

namespace nucleate {

bool is_spherical(Metric metric) {
  if (metric != Metric::euclidean && metric != Metric::cosine) {
    reject("the metric of k-means is euclidean or cosine, not ", to_string(metric),
           "; k-medoids has the others");
  }
  return metric == Metric::cosine;
}

void normalise_center(Matrix& centers, std::size_t row) {
  with_element_type(centers.type(), [&]<class T>(T) {
    normalise_center(mutable_row_of<T>(centers, row), centers.cols());
  });
}

Matrix unit_centers(ElementType type, MatrixView centers) {
  Matrix copy(type, centers);
  check_not_too_large(copy, magnitudes_of(copy), kCentersName);
  for (std::size_t row = 0; row < copy.rows(); ++row) normalise_center(copy, row);
  return copy;
}

UnitRows::UnitRows(MatrixView points, Workers& workers, const Peers& peers)
    : RowReader(points.type(), points.rows(), points.cols(), stored_bytes_of(points)),
      points_(points),
      peers_(peers) {
  is_sparse(points) ? copy_entries(workers) : measure(workers);
}

void UnitRows::measure(Workers& workers) {
  Buffer<double> factors(rows());
  std::atomic<bool> is_suspect = false;
  std::atomic<bool> are_units = true;
  workers.for_ranges({rows(), cols() + 30}, [&](Range range) {
    for_plain_tiles(slice(points_, range.begin, range.size()), [&](auto first, MatrixView tile) {
      with_element_type(type(), [&]<class T>(T) {
        for (std::size_t i = 0; i < tile.rows(); ++i) {
          const double squares = squares_of(row_of<T>(tile, i), cols(), 1);
          const double factor = squares < kLeastSquares ? 0 : factor_for<T>(squares, cols());
          if (!(squares < kMaxValue * kMaxValue)) is_suspect = true;
          if (factor != 1 && are_units) are_units = false;
          factors[range.begin + first + i] = factor;
        }
      });
    });
  });
  if (is_suspect) check_not_too_large(points_, magnitudes_of(points_, workers), kPointsName);
  if (are_units) return;
  for (std::size_t row = 0; row < rows(); ++row) {
    if (factors[row] == 0 && magnitudes_of(slice(points_, row, 1)).largest == 0) {
      zero_rows_.push_back(row);
    }
  }
  factors_ = std::move(factors);
  bytes_ = rows() * sizeof(double);
}

void UnitRows::copy_entries(Workers& workers) {
  check_not_too_large(points_, magnitudes_of(points_, workers), kPointsName);
  std::vector<std::size_t> all(rows());
  std::ranges::iota(all, 0);
  const Entries entries(entries_.emplace(points_, all, type()));
  bytes_ = entries_->bytes();
  with_element_type(type(), [&]<class T>(T) {
    T* values = mutable_row_of<T>(entries_->values(), 0);
    for (const std::size_t row : all) {
      const std::size_t size = entries.row<T>(row).size;
      if (normalise(values, size, values) == 0) zero_rows_.push_back(row);
      values += size;
    }
  });
}

MatrixView UnitRows::view() const {
  if (entries_) return *entries_;
  return factors_.empty() ? points_ : RowReader::view();
}

const void* UnitRows::read(std::size_t first, std::size_t count, void* room) const {
  with_element_type(type(), [&]<class T>(T) {
    const MatrixView rows = plain_rows(slice(points_, first, count), room);
    for (std::size_t i = 0; i < count; ++i) {
      const T* values = row_of<T>(rows, i);
      T* out = static_cast<T*>(room) + i * cols();
      const double factor = factors_[first + i];
      if (factor == 0) {
        normalise(values, cols(), out);
      } else {
        std::transform(values, values + cols(), out,
                       [=](T x) { return static_cast<T>(x * factor); });
      }
    }
  });
  return room;
}

const Weights& UnitRows::without_zero_rows(const Weights& weights) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers keep their weights.
  if (!peers_.any(!zero_rows_.empty())) return weights;
  std::vector<double> values(rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = weights[row];
  for (const std::size_t row : zero_rows_) values[row] = 0;
  bytes_ += values.size() * sizeof(double);
  return nonzero_weights_.emplace(std::move(values), peers_);
}

double UnitRows::loss(double squares, const Weights& weights) const {
  ExactSum zero_weight;
  for (const std::size_t row : zero_rows_) zero_weight.add(weights[row]);
  return squares / 2 + peers_.sum(zero_weight).value();
}

void UnitRows::label_zero_rows(std::span<std::int32_t> labels, std::size_t each) const {
  for (const std::size_t row : zero_rows_)
    std::iota(&labels[row * each], &labels[row * each] + each, 0);
}

}  // namespace nucleate
