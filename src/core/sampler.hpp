#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/mass.hpp"
#include "core/random.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// Picks rows in proportion to `mass_of(row)`. The total must not be zero when it does.
template <class MassOf>
class Sampler {
 public:
  Sampler(std::size_t rows, MassOf mass_of, Workers& workers)
      : rows_(rows), mass_of_(mass_of), before_(ceil_div(rows, kBlock) + 1) {
    workers.for_ranges({.items = before_.size() - 1, .cycles_each = 2 * kBlock}, [&](Range blocks) {
      for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
        std::uint64_t mass = 0;
        for (std::size_t row = block * kBlock; row < end_of(block); ++row) mass += mass_of(row);
        before_[block + 1] = mass;
      }
    });
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  std::uint64_t total() const { return before_.back(); }

  /// One row, with its own mass.
  SampledRow draw(std::uint64_t random_bits) const {
    const std::uint64_t target = Random::below(random_bits, total());
    const auto block = std::ranges::upper_bound(before_, target) - 1;
    std::size_t row = static_cast<std::size_t>(block - before_.begin()) * kBlock;
    for (std::uint64_t reached = *block + mass_of_(row); reached <= target;) {
      reached += mass_of_(++row);
    }
    return {row, mass_of_(row)};
  }

  /// Systematic sampling: the rows at about `size` evenly spaced places in the cumulative mass,
  /// each with the mass that it stands for. As `size` passes the number of rows, that tends to
  /// their own.
  std::vector<SampledRow> spread(std::size_t size, std::uint64_t random_bits) const {
    const std::uint64_t step = ceil_div(total(), size);
    std::uint64_t place = Random::below(random_bits, step);
    std::vector<SampledRow> sample;
    sample.reserve(std::min(size, rows_));
    for (std::size_t block = 0; block + 1 < before_.size(); ++block) {
      std::uint64_t reached = before_[block];
      for (std::size_t row = block * kBlock; place < before_[block + 1]; ++row) {
        reached += mass_of_(row);
        if (reached <= place) continue;
        sample.push_back({row, round_up(reached - place, step)});
        place += sample.back().mass;
      }
    }
    return sample;
  }

 private:
  static constexpr std::size_t kBlock = 32;

  std::size_t end_of(std::size_t block) const { return std::min(rows_, (block + 1) * kBlock); }

  std::size_t rows_;
  MassOf mass_of_;
  std::vector<std::uint64_t> before_;  ///< The mass before each block of rows, then the total.
};

}  // namespace nucleate
