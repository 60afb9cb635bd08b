#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nucleate {

/// Rows per cluster.
inline std::vector<std::size_t> sizes_of(std::span<const std::int32_t> labels,
                                         std::size_t clusters) {
  std::vector<std::size_t> sizes(clusters);
  for (const std::int32_t label : labels) ++sizes[label];
  return sizes;
}

}  // namespace nucleate
