// What a `CostTable` asks of a back end. Kernels include this file: it has plain data only.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nucleate {

inline constexpr std::size_t kSwapBlock = 16;

/// The exact costs of `kSwapBlock` sites, client by client, and what the clients pay now.
struct SwapBlock {
  const double* costs;
  std::size_t clients;
  const double* weights;  ///< Or null.
  const double* firsts;
  const double* seconds;
  const std::uint32_t* slots;
  std::size_t slot_count;
  double* extras;  ///< For each slot and site; all zero between calls.
};

/// For each site, the least loss with it in place of an open one, and the lowest such slot.
using WeighSwaps = void (*)(const SwapBlock&, double* losses, std::int64_t* slots);

}  // namespace nucleate
