#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// One visit's scores. A cell is a slot times the panel width, plus a lane.
class RowScores {
 public:
  RowScores(const Scratch& scratch, const Visit& visit)
      : scores_(scratch.scores + visit.first_slot * kPanelWidth),
        minima_(scratch.minima + visit.first_slot),
        slots_(visit.slot_count) {}

  float operator[](std::size_t cell) const { return scores_[cell]; }
  float* minima() const { return minima_; }

  float least() const {
    auto least = load<Floats>(minima_);
    for (std::size_t slot = kWidth; slot < slots_; slot += kWidth) {
      least = min(least, load<Floats>(minima_ + slot));
    }
    return min_of(least);
  }

  /// The first cell that holds `least()`.
  std::size_t cell_of_least(float least) const {
    // Without an early exit, whose branch could not be predicted.
    auto slots = lane_indices<Ints>();
    auto found = splat<Ints>(static_cast<std::int32_t>(slots_ - 1));
    for (std::size_t first = 0; first < slots_;
         first += kWidth, slots += static_cast<int>(kWidth)) {
      found = load<Floats>(minima_ + first) <= least ? min(found, slots) : found;
    }
    const std::size_t slot = min_of(found);
    return slot * kPanelWidth + __builtin_ctz(lanes_at_most(slot, least));
  }

  /// Changes one score. By whole vectors, since a vector load stalls after a narrower store.
  void set(std::size_t cell, float score) {
    const std::size_t slot = cell / kPanelWidth;
    auto least = splat<Floats>(kInfinity);
    NUCLEATE_UNROLL
    for (std::size_t first = 0; first < kPanelWidth; first += kWidth) {
      float* scores = scores_ + slot * kPanelWidth + first;
      const Floats changed = with_lane(load<Floats>(scores), cell % kPanelWidth - first, score);
      store(scores, changed);
      least = min(least, changed);
    }
    float* minima = minima_ + slot / kWidth * kWidth;
    store(minima, with_lane(load<Floats>(minima), slot % kWidth, min_of(least)));
  }

  /// Calls `take(cell)` for each score at most `limit`, which `take` may lower.
  template <class Take>
  NUCLEATE_INLINE void for_each_at_most(const float& limit, Take take) const {
    for (std::size_t first = 0; first < slots_; first += kWidth) {
      const auto minima = load<Floats>(minima_ + first);
      for_each_bit(bits_of(minima <= min(limit, kHuge)), [&](std::size_t offset) {
        const std::size_t slot = first + offset;
        for_each_bit(lanes_at_most(slot, min(limit, kHuge)), [&](std::size_t lane) {
          if (scores_[slot * kPanelWidth + lane] <= limit) take(slot * kPanelWidth + lane);
        });
      });
    }
  }

 private:
  static constexpr std::size_t kWidth = kLanes<Floats>;

  static Floats with_lane(Floats vector, std::size_t lane, float value) {
    return lane_indices<Ints>() == static_cast<int>(lane) ? splat<Floats>(value) : vector;
  }

  unsigned lanes_at_most(std::size_t slot, float limit) const {
    unsigned lanes = 0;
    NUCLEATE_UNROLL
    for (std::size_t first = 0; first < kPanelWidth; first += kWidth) {
      lanes |= bits_of(load<Floats>(scores_ + slot * kPanelWidth + first) <= limit) << first;
    }
    return lanes;
  }

  float* scores_;
  float* minima_;
  std::size_t slots_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
