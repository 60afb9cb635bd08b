#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "backend/cost_session.hpp"
#include "core/buffer.hpp"

namespace nucleate {

/// One client's part of a `Nearest`, holding ranks until it is finished.
class NearestFew {
 public:
  static Nearest blank(std::size_t clients, std::size_t depth) {
    return {depth, large_vector(clients * depth, std::numeric_limits<std::int32_t>::max()),
            large_vector(clients * depth, std::numeric_limits<double>::infinity())};
  }

  NearestFew(Nearest& nearest, std::size_t position)
      : slots_(&nearest.slots[position * nearest.depth]),
        ranks_(&nearest.costs[position * nearest.depth]),
        last_(nearest.depth - 1) {}

  /// No higher rank can enter.
  double worst() const { return ranks_[last_]; }

  void offer(std::size_t offered_slot, double rank) {
    if (rank > worst()) return;
    const auto slot = static_cast<std::int32_t>(offered_slot);
    const auto precedes = [&](std::size_t at) {
      return rank < ranks_[at] || (rank == ranks_[at] && slot < slots_[at]);
    };
    if (!precedes(last_)) return;
    std::size_t at = last_;
    for (; at > 0 && precedes(at - 1); --at) {
      ranks_[at] = ranks_[at - 1];
      slots_[at] = slots_[at - 1];
    }
    ranks_[at] = rank;
    slots_[at] = slot;
  }

  void finish(const CostSource& source) {
    for (std::size_t at = 0; at <= last_; ++at) ranks_[at] = source.cost_of(ranks_[at]);
  }

 private:
  std::int32_t* slots_;
  double* ranks_;
  std::size_t last_;
};

}  // namespace nucleate
