#include "backend/cpu/sum_keeper.hpp"

namespace nucleate::cpu {

template <class T>
SumKeeper<T>::SumKeeper(RowStore<T>& store)
    : deposit_(store.exact().deposit_row),
      sums_(store.sum_format(), store.job().n_clusters),
      helper_sums_(store.workers().count()),
      locks_(store.plan().share_sums && store.workers().count() > 1 ? sums_.clusters() : 0) {}

template <class T>
void SumKeeper<T>::gather() {
  for (auto& copy : helper_sums_) {
    if (copy) sums_.absorb(*copy);
  }
}

template class SumKeeper<float>;
template class SumKeeper<double>;

}  // namespace nucleate::cpu
