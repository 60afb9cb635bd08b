#pragma once

#include <cstddef>
#include <vector>

#include "backend/cost_session.hpp"
#include "backend/cpu/medoids/pair_picker.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

/// Adds up the profits of a block's sites from their near pairs, in any order. Lower bounds in
/// place of costs give upper bounds on the profits. One worker's.
class alignas(kCacheLine) ProfitTable {
 public:
  /// `ticks_per_bound` is for each client.
  void start(const Standing& standing, const double* ticks_per_bound, std::size_t width);
  void add(const PairList& pairs);
  void finish(std::span<Ticks> profits);

  /// The widest block, up to `widest`, whose table stays in a core's own cache.
  static std::size_t width_for(std::size_t slots, std::size_t widest);
  static std::size_t bytes(std::size_t slots, std::size_t width);

 private:
  const Standing* standing_ = nullptr;
  const double* ticks_per_bound_ = nullptr;
  unsigned width_bits_ = 0;
  std::vector<Ticks> gains_;
  std::vector<Ticks> spared_;             ///< [slot][site]; all zero between blocks.
  std::vector<std::uint8_t> is_touched_;  ///< For each slot.
};

}  // namespace nucleate::cpu
