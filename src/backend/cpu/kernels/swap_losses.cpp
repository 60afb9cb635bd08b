// The losses of swaps, from exact costs. A vector holds different sites, so its width changes no
// result.
#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

using Doubles = Widest<double>;
constexpr std::size_t kStep = kLanes<Doubles>;
constexpr std::size_t kSwapVectors = kSwapBlock / kStep;

/// `kept` is the loss with a site added, and a slot's extra is what closing that one then adds.
template <bool kWeighted>
NUCLEATE_INLINE void add_clients(const SwapBlock& block, Doubles (&kept)[kSwapVectors]) {
  const double* costs = block.costs;
  for (std::size_t client = 0; client < block.clients; ++client, costs += kSwapBlock) {
    const auto first = splat<Doubles>(block.firsts[client]);
    const auto second = splat<Doubles>(block.seconds[client]);
    double* const extras = block.extras + block.slots[client] * kSwapBlock;
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kSwapVectors; ++v) {
      auto cost = load<Doubles>(costs + v * kStep);
      if constexpr (kWeighted) cost *= block.weights[client];
      const Doubles with_own = min(cost, first);
      kept[v] += with_own;
      store(extras + v * kStep, load<Doubles>(extras + v * kStep) + (min(cost, second) - with_own));
    }
  }
}

}  // namespace

void weigh_swaps(const SwapBlock& shared_block, double* losses, std::int64_t* slots) {
  const SwapBlock block = shared_block;  // A copy, which the stores cannot alias.
  Doubles kept[kSwapVectors] = {};
  block.weights == nullptr ? add_clients<false>(block, kept) : add_clients<true>(block, kept);

  using Slots = Widest<std::int64_t>;
  Doubles least[kSwapVectors];
  Slots best[kSwapVectors] = {};
  for (Doubles& vector : least) vector = splat<Doubles>(kInfinity);
  for (std::size_t slot = 0; slot < block.slot_count; ++slot) {
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kSwapVectors; ++v) {
      double* const at = block.extras + slot * kSwapBlock + v * kStep;
      const auto extra = load<Doubles>(at);
      store(at, Doubles{});
      best[v] = extra < least[v] ? splat<Slots>(static_cast<std::int64_t>(slot)) : best[v];
      least[v] = min(extra, least[v]);
    }
  }
  NUCLEATE_UNROLL
  for (std::size_t v = 0; v < kSwapVectors; ++v) {
    store(losses + v * kStep, kept[v] + least[v]);
    store(slots + v * kStep, best[v]);
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
