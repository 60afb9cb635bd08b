#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

namespace nucleate {

struct FarRow {
  std::size_t row;
  std::int32_t label;
  double distance;
};

/// Collects the rows farthest from their centres, whatever the order they are offered in. Rows of
/// one cluster at one distance count once, as the first of them: they are usually duplicates.
class FarRows {
 public:
  explicit FarRows(std::size_t count) : count_(count) {}

  void offer(const FarRow& far) {
    const Rank rank{-far.distance, far.label};
    if (far.distance == 0 || (rows_.size() == count_ && rank > rows_.rbegin()->first)) return;
    std::size_t& first = rows_.try_emplace(rank, far.row).first->second;
    first = std::min(first, far.row);
    if (rows_.size() > count_) rows_.erase(std::prev(rows_.end()));
  }

  /// Farthest first.
  std::vector<FarRow> sorted() const {
    std::vector<FarRow> sorted;
    sorted.reserve(rows_.size());
    for (const auto& [rank, row] : rows_) sorted.push_back({row, rank.second, -rank.first});
    return sorted;
  }

 private:
  using Rank = std::pair<double, std::int32_t>;
  std::size_t count_;
  std::map<Rank, std::size_t> rows_;
};

}  // namespace nucleate
