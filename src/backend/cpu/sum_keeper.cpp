#include "backend/cpu/sum_keeper.hpp"

#include "core/spin.hpp"

namespace nucleate::cpu {

template <class T>
SumKeeper<T>::SumKeeper(RowStore<T>& store)
    : store_(store),
      sums_(store.sum_format(), store.job().n_clusters),
      helper_sums_(store.workers().count()),
      locks_(store.plan().share_sums && store.workers().count() > 1 ? sums_.clusters() : 0) {}

template <class T>
void SumKeeper<T>::apply(Range rows, RowBlock<T> block, const std::int32_t* labels,
                         std::span<const Change> changes) {
  const bool locking = !locks_.empty();
  const bool own_copy = !locking && rows.worker != 0;
  auto& copy = helper_sums_[rows.worker];
  if (own_copy && !copy) copy.emplace(sums_.format(), sums_.clusters());
  ClusterSums& sums = own_copy ? *copy : sums_;

  const auto deposit = store_.exact().deposit_row;
  const auto add = [&](std::int32_t cluster, const T* row, double weight) {
    if (locking)
      spin_until([&] { return !locks_[cluster].test_and_set(std::memory_order_acquire); });
    deposit(sums.format().layout(), sums.edit(cluster), row, weight);
    if (locking) locks_[cluster].clear(std::memory_order_release);
  };
  for (const Change change : changes) {
    const T* row = block.values + change.row * block.stride;
    const double weight = store_.job().weights[rows.begin + change.row];
    if (change.from >= 0) add(change.from, row, -weight);
    add(labels[change.row], row, weight);
  }
}

template <class T>
void SumKeeper<T>::gather() {
  for (auto& copy : helper_sums_) {
    if (copy) sums_.absorb(*copy);
  }
}

template class SumKeeper<float>;
template class SumKeeper<double>;

}  // namespace nucleate::cpu
