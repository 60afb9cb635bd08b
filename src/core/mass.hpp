// Masses are non-negative reals truncated to integers, so that their sums ignore the order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/on_any_device.hpp"

namespace nucleate {

/// The power of two that makes the masses of `rows` values up to `largest` sum to less than 2^62.
double mass_scale(double largest, std::size_t rows);

struct SampledRow {
  std::size_t row;
  std::uint64_t mass;
};

// Static, so that each instruction set's kernels get copies of their own.

NUCLEATE_ANY_DEVICE static inline std::uint64_t to_mass(double value, double scale) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value * scale));
}

/// What a row's mass loses when its squared distance falls from `before` to `after`.
NUCLEATE_ANY_DEVICE static inline std::uint64_t mass_removed(std::uint64_t mass, double before,
                                                             double after) {
  return to_mass((before - after) / before, static_cast<double>(static_cast<std::int64_t>(mass)));
}

}  // namespace nucleate
