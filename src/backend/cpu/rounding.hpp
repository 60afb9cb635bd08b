#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu {

/// For a sum of `terms` squares in which no value passes through more than `depth` additions. Twice
/// the worst case, and 64 operations more, cover the steps around the sum and the reference's own
/// rounding. `tiny` covers underflow, also where the processor flushes it to zero.
template <class T>
Rounding rounding_for(std::size_t depth, std::size_t terms) {
  const double error = static_cast<double>((std::is_same_v<T, float> ? depth : 0) + 64) * 0x1p-23;
  return {.down = static_cast<float>(std::exp(-error)),
          .widen = static_cast<float>(std::exp(2 * error)),
          .tiny = static_cast<float>(terms + 64) * 0x1p-124F};
}

}  // namespace nucleate::cpu
