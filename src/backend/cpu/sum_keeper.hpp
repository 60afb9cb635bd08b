#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

/// Moves the rows that changed cluster between the sums, while they are still in the cache. The
/// sums are exact, so the order in which threads get to them does not matter.
template <class T>
class SumKeeper {
 public:
  explicit SumKeeper(RowStore<T>& store);

  ClusterSums& sums() { return sums_; }

  /// Workers may call this at the same time. `labels` are the block's new ones.
  void apply(Range rows, RowBlock<T> block, const std::int32_t* labels,
             std::span<const Change> changes);
  /// Completes the sums after a pass.
  void gather();

 private:
  RowStore<T>& store_;
  ClusterSums sums_;
  /// Small sums would be fought over, so each helper has its own. Large ones have locks instead.
  std::vector<std::optional<ClusterSums>> helper_sums_;
  std::vector<std::atomic_flag> locks_;
};

}  // namespace nucleate::cpu
