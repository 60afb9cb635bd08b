#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// One row for each of `random_bits`, with replacement and in proportion to `mass_of(row)`.
/// Returns no rows if every mass is zero.
template <class MassOf>
std::vector<std::size_t> draw_by_mass(std::size_t rows, const MassOf& mass_of,
                                      std::span<const std::uint64_t> random_bits,
                                      Workers& workers) {
  constexpr std::size_t kBlock = 32;
  std::vector<std::uint64_t> before(ceil_div(rows, kBlock) + 1);
  workers.for_ranges({.items = before.size() - 1, .cycles_each = 2 * kBlock}, [&](Range blocks) {
    for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
      std::uint64_t mass = 0;
      const std::size_t end = std::min(rows, (block + 1) * kBlock);
      for (std::size_t row = block * kBlock; row < end; ++row) mass += mass_of(row);
      before[block + 1] = mass;
    }
  });
  std::partial_sum(before.begin(), before.end(), before.begin());

  std::vector<std::size_t> drawn;
  if (before.back() == 0) return drawn;
  for (const std::uint64_t bits : random_bits) {
    const std::uint64_t target = Random::below(bits, before.back());
    const auto block = std::upper_bound(before.begin(), before.end(), target) - 1;
    std::size_t row = static_cast<std::size_t>(block - before.begin()) * kBlock;
    for (std::uint64_t reached = *block + mass_of(row); reached <= target;) {
      reached += mass_of(++row);
    }
    drawn.push_back(row);
  }
  return drawn;
}

}  // namespace nucleate
