// Scaling a row to unit length, with the same bytes everywhere. GPU kernels include this file.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "core/on_any_device.hpp"

namespace nucleate {

/// In one fixed order.
template <class T>
NUCLEATE_ANY_DEVICE double squares_of(const T* values, std::size_t cols, double scale) {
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
NUCLEATE_ANY_DEVICE bool is_unit(double squares, std::size_t cols) {
  const double rounding =
      std::is_same_v<T, float> ? 0x1p-22 : 0x1p-52 * (static_cast<double>(cols) / 8 + 8);
  return std::abs(squares - 1) <= rounding;
}

/// What brings a row with these squares to unit length.
template <class T>
NUCLEATE_ANY_DEVICE double factor_for(double squares, std::size_t cols) {
  return squares == 0 || is_unit<T>(squares, cols) ? 1 : 1 / std::sqrt(squares);
}

inline constexpr double kLeastSquares = 1e-200;

/// Returns the squared length, but 1 for a row too small to square.
template <class T>
NUCLEATE_ANY_DEVICE double normalise(const T* values, std::size_t cols, T* out) {
  double squares = squares_of(values, cols, 1);
  const double lift = squares < kLeastSquares ? 0x1p650 : 1;
  if (lift != 1) squares = squares_of(values, cols, lift);
  const double scale = factor_for<T>(squares, cols);
  for (std::size_t col = 0; col < cols; ++col)
    out[col] = static_cast<T>(values[col] * lift * scale);
  return lift != 1 && squares > 0 ? 1 : squares;
}

/// In place. A centre with no direction points along the first axis.
template <class T>
NUCLEATE_ANY_DEVICE void normalise_center(T* values, std::size_t cols) {
  if (normalise(values, cols, values) == 0) values[0] = 1;
}

}  // namespace nucleate
