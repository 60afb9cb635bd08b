#include "core/mass.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace nucleate {

double mass_scale(double largest, std::size_t rows) {
  int exponent = 0;
  std::frexp(largest, &exponent);
  const int shift = 62 - std::bit_width(rows) - exponent;
  return std::ldexp(1.0, std::min(shift, std::numeric_limits<double>::max_exponent - 1));
}

}  // namespace nucleate
