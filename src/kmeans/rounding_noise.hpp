#pragma once

#include <cmath>
#include <cstddef>
#include <limits>

#include "nucleate/matrix.hpp"

namespace nucleate {

/// Whether two rows differ by no more than rounding each weight times value can explain. That can
/// put the mean of equal doubles an ulp away from them, and chasing the gap would never settle.
inline bool within_rounding(MatrixView a, std::size_t a_row, MatrixView b, std::size_t b_row) {
  for (std::size_t col = 0; col < a.cols(); ++col) {
    const double noise = std::numeric_limits<double>::epsilon() * std::abs(a(a_row, col));
    if (std::abs(a(a_row, col) - b(b_row, col)) > noise) return false;
  }
  return true;
}

}  // namespace nucleate
