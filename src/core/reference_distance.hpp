// The distance that defines "nearest" on every device and instruction set.
#pragma once

#include <array>
#include <cstddef>

namespace nucleate {

inline constexpr std::size_t kReferenceLanes = 16;

/// The squared Euclidean distance by direct differences in float64. Column j goes to lane j mod 16
/// and the lanes fold in halves, an order that vector code of any width can reproduce. The build
/// turns off fused multiply-adds, which would round differently.
template <class T>
double reference_distance(const T* a, const T* b, std::size_t cols) {
  std::array<double, kReferenceLanes> lanes{};
  const auto add = [&](std::size_t first, std::size_t count) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      const double difference = static_cast<double>(a[first + lane]) - b[first + lane];
      lanes[lane] += difference * difference;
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
