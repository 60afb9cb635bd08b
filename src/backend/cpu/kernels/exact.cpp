#include "backend/cpu/kernels/exact.hpp"

#include "backend/cpu/kernels/simd.hpp"
#include "core/reference_distance.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

using Doubles = Native<double>;
constexpr std::size_t kStep = kLanes<Doubles>;

template <class T>
NUCLEATE_INLINE Doubles widened(const T* values) {
  return convert<double>(load<Vec<T, kStep>>(values));
}

template <class T>
NUCLEATE_INLINE double distance(const T* a, const T* b, std::size_t cols) {
  constexpr std::size_t kVectors = kReferenceLanes / kStep;
  Doubles sums[kVectors] = {};
  std::size_t col = 0;
  for (; col + kReferenceLanes <= cols; col += kReferenceLanes) {
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Doubles difference = widened(a + col + v * kStep) - widened(b + col + v * kStep);
      sums[v] += difference * difference;
    }
  }
  NUCLEATE_UNROLL
  for (std::size_t v = 0; v < kVectors; ++v, col += kStep) {
    if (col >= cols) break;
    const auto left = static_cast<std::ptrdiff_t>(cols - col);
    const Doubles difference = convert<double>(load_first<Vec<T, kStep>>(a + col, left)) -
                               convert<double>(load_first<Vec<T, kStep>>(b + col, left));
    sums[v] += difference * difference;
  }
  NUCLEATE_UNROLL
  for (std::size_t half = kVectors / 2; half > 0; half /= 2) {
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < half; ++v) sums[v] += sums[v + half];
  }
  return sum_of(sums[0]);
}

template <class T>
Magnitudes magnitudes(RowBlock<T> rows, std::size_t cols) {
  using V = Native<T>;
  if (rows.stride == cols) {
    cols *= rows.count;
    rows.count = 1;
  }
  const V infinite = splat<V>(kInfinity);
  V smallest = infinite;
  V largest{};
  decltype(V{} < V{}) unordered{};
  const auto take = [&](V values) {
    const V size = max(values, -values);
    smallest = min(smallest, size == 0 ? infinite : size);
    largest = max(largest, size);
    unordered |= values != values;  // NOLINT(misc-redundant-expression): true for NaN.
  };
  for (std::size_t row = 0; row < rows.count; ++row) {
    const T* values = rows.values + row * rows.stride;
    std::size_t col = 0;
    for (; col + kLanes<V> <= cols; col += kLanes<V>) take(load<V>(values + col));
    take(load_first<V>(values + col, static_cast<std::ptrdiff_t>(cols - col)));
  }
  return {min_of(smallest), bits_of(unordered) != 0 ? kInfinity : max_of(largest)};
}

template <class T>
void labelled_distances(RowBlock<T> rows, std::size_t cols, const T* centers,
                        const std::int32_t* labels, double* out) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    const T* center = labels == nullptr ? centers : centers + labels[row] * cols;
    out[row] = distance(rows.values + row * rows.stride, center, cols);
  }
}

template <class T>
void deposit_by_vectors(const SumLayout& shared_layout, double* record, const T* row,
                        double weight) {
  const SumLayout layout = shared_layout;  // A copy, which stores to the record cannot alias.
  std::size_t col = 0;
  for (; col + kStep <= layout.cols; col += kStep) {
    deposit(weight * widened(row + col), layout.values, record + col, layout.cols);
  }
  deposit_row(layout, record, row, weight, col);
}

template <class T>
constexpr ExactKernels<T> kExact{.magnitudes = magnitudes<T>,
                                 .labelled_distances = labelled_distances<T>,
                                 .deposit_row = deposit_by_vectors<T>};

}  // namespace

double reference_distance(const float* a, const float* b, std::size_t cols) {
  return distance(a, b, cols);
}
double reference_distance(const double* a, const double* b, std::size_t cols) {
  return distance(a, b, cols);
}

constinit const ExactKernels<float> kExactFloats = kExact<float>;
constinit const ExactKernels<double> kExactDoubles = kExact<double>;

}  // namespace nucleate::cpu::NUCLEATE_SET
