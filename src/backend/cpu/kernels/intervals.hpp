// Distances in the rows' own precision, and intervals that contain the reference distance.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

// These four take floats or vectors of them.

/// A lower bound from a computed sum of squares.
template <class F>
NUCLEATE_INLINE F low_end(F sum, const Rounding& rounding) {
  return min(sum * rounding.down - rounding.tiny, kHuge - F{});
}

/// The upper bound that goes with that lower bound.
template <class F>
NUCLEATE_INLINE F high_end(F low, const Rounding& rounding) {
  const F high = (low + rounding.tiny) * rounding.widen + rounding.tiny;
  return high < kHuge ? high : kInfinity - F{};
}

template <class F>
NUCLEATE_INLINE F root_down(F square) {
  return sqrt(min(max(square, F{}), kHuge - F{})) * kDown;
}

template <class F>
NUCLEATE_INLINE F root_up(F square) {
  return sqrt(square) * kUp;
}

/// A squared distance, or a vector of them, as floats in the units of the bounds.
template <class T, class Sum>
NUCLEATE_INLINE auto in_units(Sum sum, const Space<T>& space) {
  if constexpr (std::is_same_v<T, float>) {
    return sum;
  } else if constexpr (std::is_arithmetic_v<Sum>) {
    return static_cast<float>(min<double>(sum * (space.unit * space.unit), 2 * kHuge));
  } else {
    return convert<float>(sum * (space.unit * space.unit));
  }
}

struct Interval {
  float low;
  float high;
};

/// Bounds on a squared distance, by direct differences.
template <class T>
NUCLEATE_INLINE Interval refined_distance(const Space<T>& space, const T* a, const T* b) {
  using V = Native<T>;
  constexpr std::size_t kChains = 4;
  V sums[kChains] = {};
  const auto add = [&](std::size_t chain, V difference) { sums[chain] += difference * difference; };
  std::size_t col = 0;
  while (col + kChains * kLanes<V> <= space.cols) {
    NUCLEATE_UNROLL
    for (std::size_t chain = 0; chain < kChains; ++chain, col += kLanes<V>) {
      add(chain, load<V>(a + col) - load<V>(b + col));
    }
  }
  for (; col + kLanes<V> <= space.cols; col += kLanes<V>) {
    add(0, load<V>(a + col) - load<V>(b + col));
  }
  if (const auto left = static_cast<std::ptrdiff_t>(space.cols - col); left != 0) {
    add(1, load_first<V>(a + col, left) - load_first<V>(b + col, left));
  }
  const T sum = sum_of((sums[0] + sums[1]) + (sums[2] + sums[3]));
  const float low = low_end(in_units(sum, space), space.parallel);
  return {low, high_end(low, space.parallel)};
}

}  // namespace nucleate::cpu::NUCLEATE_SET
