// The distance that defines "nearest" on every device and instruction set.
#pragma once

#include <array>
#include <cstddef>

#include "core/on_any_device.hpp"

namespace nucleate {

inline constexpr std::size_t kReferenceLanes = 16;

NUCLEATE_ANY_DEVICE static inline double squared_difference(double a, double b) {
  return (a - b) * (a - b);
}

/// The squared Euclidean distance by direct differences in float64. Column j goes to lane j mod 16
/// and the lanes fold in halves, an order that vector code of any width can reproduce. The build
/// turns off fused multiply-adds, which would round differently.
template <class A, class B>
NUCLEATE_ANY_DEVICE double reference_distance(const A* a, const B* b, std::size_t cols) {
  std::array<double, kReferenceLanes> lanes{};
  const auto add = [&](std::size_t first, std::size_t count) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      lanes[lane] += squared_difference(a[first + lane], b[first + lane]);
    }
  };
  std::size_t col = 0;
  for (; col + kReferenceLanes <= cols; col += kReferenceLanes) add(col, kReferenceLanes);
  add(col, cols - col);
  for (std::size_t half = kReferenceLanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

}  // namespace nucleate
