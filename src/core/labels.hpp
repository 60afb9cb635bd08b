#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>
#include "core/peers.hpp"

namespace nucleate {

/// Rows per cluster.
inline std::vector<std::size_t> sizes_of(std::span<const std::int32_t> labels, std::size_t clusters,
                                         const Peers& peers = {}) {
  std::vector<std::size_t> sizes(clusters);
  for (const std::int32_t label : labels) ++sizes[label];
  peers.add_up(sizes);
  return sizes;
}

}  // namespace nucleate
