#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "backend/sources/cost_source.hpp"

namespace nucleate {

/// The rows of each cluster, in rising order.
class Clusters {
 public:
  Clusters(std::span<const std::int32_t> labels, std::size_t count)
      : starts_(count + 2), rows_(labels.size()) {
    for (const std::int32_t label : labels) ++starts_[label + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index row = 0; row < labels.size(); ++row) rows_[starts_[labels[row] + 1]++] = row;
  }

  std::size_t size() const { return starts_.size() - 2; }
  Indices operator[](std::size_t cluster) const {
    return Indices(rows_).subspan(starts_[cluster], starts_[cluster + 1] - starts_[cluster]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Index> rows_;
};

}  // namespace nucleate
