#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/mass.hpp"
#include "core/peers.hpp"
#include "core/random.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// Picks rows in proportion to `mass_of(row)`. The total must not be zero when it does. With
/// peers it is collective: `mass_of` takes this rank's rows, and a sample has the rows of all.
template <class MassOf>
class Sampler {
 public:
  Sampler(std::size_t rows, MassOf mass_of, Workers& workers, const Peers& peers = {})
      : workers_(workers),
        peers_(peers),
        rows_(rows),
        mass_of_(mass_of),
        before_(ceil_div(rows, kBlock) + 1) {
    workers.for_ranges({.items = before_.size() - 1, .cycles_each = 2 * kBlock}, [&](Range blocks) {
      for (std::size_t block = blocks.begin; block < blocks.end; ++block) {
        std::uint64_t mass = 0;
        for (std::size_t row = block * kBlock; row < end_of(block); ++row) mass += mass_of(row);
        before_[block + 1] = mass;
      }
    });
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
    total_ = before_.back();
    if (peers.is_alone()) return;
    const std::vector<std::uint64_t> totals = peers.one_each(total_);
    total_ = std::reduce(totals.begin(), totals.end());
    const auto earlier = std::span(totals).first(peers.rank());
    const std::uint64_t offset = std::reduce(earlier.begin(), earlier.end());
    for (std::uint64_t& mass : before_) mass += offset;
  }

  std::uint64_t total() const { return total_; }

  /// One row with its own mass, by its place on this rank; or nothing, if it is another's.
  std::optional<SampledRow> draw_own(std::uint64_t random_bits) const {
    const std::uint64_t target = Random::below(random_bits, total());
    if (target < before_.front() || target >= before_.back()) return std::nullopt;
    const auto block = std::ranges::upper_bound(before_, target) - 1;
    std::size_t row = static_cast<std::size_t>(block - before_.begin()) * kBlock;
    for (std::uint64_t reached = *block + mass_of_(row); reached <= target;) {
      reached += mass_of_(++row);
    }
    return SampledRow{row, mass_of_(row)};
  }

  /// Systematic sampling: the rows at about `size` evenly spaced places in the cumulative mass,
  /// each with the mass that it stands for. As `size` passes the number of rows, that tends to
  /// their own.
  std::vector<SampledRow> spread(std::size_t size, std::uint64_t random_bits) const {
    const std::uint64_t step = ceil_div(total(), size);
    const std::uint64_t first = Random::below(random_bits, step);
    const std::size_t blocks = before_.size() - 1;
    std::vector<std::vector<SampledRow>> parts(ceil_div(blocks, kPartBlocks));
    const std::size_t cycles =
        3 * std::min(rows_, size * kBlock) / std::max<std::size_t>(parts.size(), 1);
    workers_.for_ranges({parts.size(), cycles}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        parts[i] =
            spread_over(i * kPartBlocks, std::min(blocks, (i + 1) * kPartBlocks), first, step);
      }
    });
    std::vector<SampledRow> sample;
    sample.reserve(std::min(size, rows_));
    for (auto& part : parts) std::ranges::copy(std::exchange(part, {}), std::back_inserter(sample));
    for (SampledRow& picked : sample) picked.row += peers_.first_row();
    return peers_.join(std::move(sample));
  }

 private:
  static constexpr std::size_t kBlock = 32;
  static constexpr std::size_t kPartBlocks = 32;

  std::size_t end_of(std::size_t block) const { return std::min(rows_, (block + 1) * kBlock); }

  std::vector<SampledRow> spread_over(std::size_t begin, std::size_t end, std::uint64_t first,
                                      std::uint64_t step) const {
    const MassOf mass_of = mass_of_;  // A copy, which the stores cannot alias.
    std::uint64_t place = first + round_up(std::max(before_[begin], first) - first, step);
    SampledRow found[kPartBlocks * kBlock];
    std::size_t count = 0;
    for (std::size_t block = begin; block < end; ++block) {
      if (place >= before_[block + 1]) continue;
      std::uint64_t reached = before_[block];
      for (std::size_t row = block * kBlock, last = end_of(block); row < last; ++row) {
        // Whether a row is taken cannot be predicted, so it is not a branch.
        reached += mass_of(row);
        const std::uint64_t is_taken = reached > place ? 1 : 0;
        std::uint64_t mass = step & -is_taken;
        if (reached > place + step) [[unlikely]]
          mass = round_up(reached - place, step);
        found[count] = {row, mass};
        count += is_taken;
        place += mass;
      }
    }
    return {found, found + count};
  }

  Workers& workers_;
  Peers peers_;
  std::size_t rows_;
  MassOf mass_of_;
  std::vector<std::uint64_t> before_;  ///< The mass before each block of rows, and after the last.
  std::uint64_t total_;
};

}  // namespace nucleate
