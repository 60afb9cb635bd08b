#include "backend/cpu/bound_store.hpp"

namespace nucleate::cpu {

template <class T>
BoundStore<T>::BoundStore(RowStore<T>& store)
    : store_(store),
      drift_(store),
      margins_(store.job().points.rows()),
      own_(store.plan().group_count == 0 ? 0 : store.job().points.rows()),
      groups_(store.plan().group_stride() * store.job().points.rows()) {}

template <class T>
void BoundStore<T>::advance(const T* from, const T* to, std::span<const std::size_t> moved,
                            std::span<const std::int32_t> order,
                            std::span<const std::int32_t> labels, bool regroup) {
  valid_ = true;
  drift_.advance(from, to, moved, order);
  if (drift_.has_free_stamp() && !regroup) {
    drift_.next_stamp();
    return;
  }
  store_.workers().for_ranges({labels.size(), 3 + 3 * store_.plan().group_count}, [&](Range rows) {
    store_.screens().restamp(from_row(rows.begin), &labels[rows.begin], rows.size(), regroup);
  });
  drift_.restart();
}

template <class T>
Bounds BoundStore<T>::from_row(std::size_t row) const {
  const Plan& plan = store_.plan();
  Bounds bounds{};
  bounds.margins = &margins_[row];
  bounds.valid = valid_;
  if (has_groups()) {
    bounds.own = &own_[row];
    bounds.groups = &groups_[row * plan.group_stride()];
    bounds.group_count = plan.group_count;
    bounds.group_stride = plan.group_stride();
    bounds.panels_per_group = plan.panels_per_group;
  }
  drift_.describe(bounds);
  return bounds;
}

template class BoundStore<float>;
template class BoundStore<double>;

}  // namespace nucleate::cpu
