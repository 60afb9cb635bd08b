#pragma once

#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// In each lane, the two least scores so far, and the first centre that had the least.
template <class V>
struct Leaders {
  using Labels = decltype(V{} < V{});

  V best = splat<V>(kInfinity);
  V second = splat<V>(kInfinity);
  Labels labels{};

  NUCLEATE_INLINE void offer(V scores, Labels centers) {
    labels = scores < best ? centers : labels;
    second = min(second, max(best, scores));
    best = min(best, scores);
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
