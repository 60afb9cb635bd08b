#include "backend/cpu/bound_store.hpp"

#include <algorithm>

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
                            std::span<const std::int32_t> positions,
                            std::span<const std::int32_t> labels, bool regroup) {
  valid_ = true;
  drift_.advance(from, to, moved, positions);
  if (drift_.has_free_stamp() && !regroup) {
    drift_.next_stamp();
    return;
  }
  store_.workers().for_ranges({labels.size(), 5 + 3 * store_.plan().group_count},
                              [&](Range rows) { restamp(rows, labels.data(), regroup); });
  drift_.restart();
}

template <class T>
void BoundStore<T>::restamp(Range rows, const std::int32_t* labels, bool regroup) const {
  const Bounds bounds = from_row(0);
  const auto lowered = [](std::uint32_t stamped, float drift) {
    return with_stamp((bound_of(stamped) - drift) * kDown, 0);
  };
  const std::size_t centers = store_.job().n_clusters;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const std::size_t cell = stamp_of(margins_[row]) * centers + labels[row];
    margins_[row] = lowered(margins_[row], bounds.margin_drift[cell]);
    if (!has_groups()) continue;
    own_[row].upper = (own_[row].upper + bounds.center_drift[cell]) * kUp;
    const std::span groups(&groups_[row * bounds.group_stride], bounds.group_count);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      groups[g] = lowered(groups[g], bounds.group_drift[stamp_of(groups[g]) * bounds.group_stride + g]);
    }
    // The bits of non-negative floats are ordered as the floats are.
    if (regroup) std::ranges::fill(groups, std::ranges::min(groups));
  }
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
