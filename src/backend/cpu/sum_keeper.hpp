#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/cpu/row_store.hpp"
#include "core/spin.hpp"

namespace nucleate::cpu {

/// Moves the rows that changed cluster between the sums, while they are still in the cache. The
/// sums are exact, so the order in which threads get to them does not matter.
template <class T>
class SumKeeper {
 public:
  explicit SumKeeper(RowStore<T>& store);

  ClusterSums& sums() { return sums_; }

  // Workers may call these two at the same time.

  /// Calls `body` with the layout and the cluster's record.
  template <class Body>
  void edit(std::int32_t cluster, std::size_t worker, const Body& body) {
    const bool locking = !locks_.empty();
    ClusterSums& sums = locking || worker == 0 ? sums_ : copy_for(worker);
    if (locking) {
      spin_until([&] { return !locks_[cluster].test_and_set(std::memory_order_acquire); });
    }
    body(sums.format().layout(), sums.edit(cluster));
    if (locking) locks_[cluster].clear(std::memory_order_release);
  }

  /// `from` is negative for a row that is new.
  void move(const T* row, double weight, std::int32_t from, std::int32_t to, std::size_t worker) {
    const auto add = [&](std::int32_t cluster, double signed_weight) {
      edit(cluster, worker, [&](const SumLayout& layout, double* record) {
        deposit_(layout, record, row, signed_weight);
      });
    };
    if (from >= 0) add(from, -weight);
    add(to, weight);
  }

  /// Completes the sums after a pass.
  void gather();

 private:
  ClusterSums& copy_for(std::size_t worker) {
    auto& copy = helper_sums_[worker];
    return copy ? *copy : copy.emplace(sums_.format(), sums_.clusters());
  }

  decltype(ExactKernels<T>::deposit_row) deposit_;
  ClusterSums sums_;
  /// Small sums would be fought over, so each helper has its own. Large ones have locks instead.
  std::vector<std::optional<ClusterSums>> helper_sums_;
  std::vector<std::atomic_flag> locks_;
};

}  // namespace nucleate::cpu
