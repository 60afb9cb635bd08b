#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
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

/// The rows of each cluster, in rising order.
template <class Row>
class Clusters {
 public:
  Clusters() = default;
  Clusters(std::span<const std::int32_t> labels, std::size_t count)
      : starts_(count + 2), rows_(labels.size()) {
    for (const std::int32_t label : labels) ++starts_[label + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Row row = 0; row < labels.size(); ++row) rows_[starts_[labels[row] + 1]++] = row;
  }

  std::size_t size() const { return starts_.size() - 2; }
  std::span<const Row> operator[](std::size_t cluster) const {
    return std::span(rows_).subspan(starts_[cluster], starts_[cluster + 1] - starts_[cluster]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Row> rows_;
};

}  // namespace nucleate
