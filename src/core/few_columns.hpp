// For rows so short that loops over their columns should unroll. Kernels include this file: it has
// static functions only.
#pragma once

#include <cstddef>
#include <type_traits>

#include "core/on_any_device.hpp"

namespace nucleate {

/// Calls `body` with `cols`, which is 1 to `Most`, as a constant.
template <std::size_t Most, class Body>
NUCLEATE_ANY_DEVICE static inline decltype(auto) with_columns(std::size_t cols, Body&& body) {
  if constexpr (Most > 1) {
    if (cols < Most) return with_columns<Most - 1>(cols, body);
  }
  return body(std::integral_constant<std::size_t, Most>{});
}

/// The reference distance, given each column's difference as a double or a vector of them.
template <std::size_t Cols, class Difference>
[[gnu::always_inline]] NUCLEATE_ANY_DEVICE static inline auto sum_of_squares(
    Difference difference) {
  static_assert(Cols <= 8);
  decltype(difference(0)) lanes[Cols];
  NUCLEATE_UNROLL
  for (std::size_t col = 0; col < Cols; ++col) {
    lanes[col] = difference(col);
    lanes[col] *= lanes[col];
  }
  NUCLEATE_UNROLL
  for (std::size_t half = 4; half > 0; half /= 2) {
    NUCLEATE_UNROLL
    for (std::size_t col = 0; col < half; ++col) {
      if (col + half < Cols) lanes[col] += lanes[col + half];
    }
  }
  return lanes[0];
}

template <std::size_t Cols, class T>
[[gnu::always_inline]] NUCLEATE_ANY_DEVICE static inline double short_distance(const T* a,
                                                                               const T* b) {
  return sum_of_squares<Cols>(
      [=](std::size_t col) { return static_cast<double>(a[col]) - b[col]; });
}

}  // namespace nucleate
