#include "backend/cpu/drift.hpp"

#include <algorithm>
#include <limits>

namespace nucleate::cpu {

template <class T>
Drift<T>::Drift(RowStore<T>& store)
    : store_(store),
      count_(store.job().n_clusters),
      center_drift_(kStamps * count_),
      margin_drift_(kStamps * count_),
      group_drift_(kStamps * store.plan().group_stride()),
      history_(store.plan().keep_history ? kStamps * count_ * store.space().cols : 0),
      in_history_(count_) {
  restart();
}

template <class T>
void Drift<T>::advance(const T* from, const T* to, std::span<const std::size_t> moved,
                       std::span<const std::int32_t> order) {
  const std::size_t cols = store_.space().cols;
  const std::size_t cycles = store_.costs().pair() * (history_.empty() ? 1 : stamp_ + 2);
  store_.workers().for_ranges({moved.size(), cycles}, [&](Range range) {
    for (const std::size_t center : moved.subspan(range.begin, range.size())) {
      measure(center, from + center * cols, to + center * cols);
    }
  });
  for (std::size_t stamp = 0; stamp <= stamp_; ++stamp) summarize(stamp, order);
}

template <class T>
void Drift<T>::measure(std::size_t center, const T* from, const T* to) {
  const Space<T>& space = store_.space();
  float drift = store_.screens().distance_at_most(space, from, to);
  if (history_.empty()) {
    for (std::size_t stamp = 0; stamp <= stamp_; ++stamp) {
      float& total = center_drift_[stamp * count_ + center];
      total = (total + drift) * kUp;
    }
    return;
  }
  const auto place = [&](std::size_t stamp) {
    return &history_[(center * kStamps + stamp) * space.cols];
  };
  std::copy_n(from, space.cols, place(stamp_));
  center_drift_[stamp_ * count_ + center] = drift;
  for (std::size_t stamp = stamp_; stamp-- > 0;) {
    // Without an entry, the centre was where it was at the next stamp.
    if ((in_history_[center] >> stamp & 1U) != 0) {
      drift = store_.screens().distance_at_most(space, place(stamp), to);
    }
    center_drift_[stamp * count_ + center] = drift;
  }
  in_history_[center] |= 1U << stamp_;
}

template <class T>
void Drift<T>::summarize(std::size_t stamp, std::span<const std::int32_t> order) {
  const float* drift = &center_drift_[stamp * count_];
  float largest = 0;
  float second = 0;
  for (std::size_t c = 0; c < count_; ++c) {
    if (drift[c] <= second) continue;
    second = std::min(largest, drift[c]);
    largest = std::max(largest, drift[c]);
  }
  float* margins = &margin_drift_[stamp * count_];
  for (std::size_t c = 0; c < count_; ++c) {
    margins[c] = (drift[c] + (drift[c] == largest ? second : largest)) * kUp;
  }

  const Plan& plan = store_.plan();
  const std::size_t size = plan.panels_per_group * kPanelWidth;
  for (std::size_t group = 0; group < plan.group_count; ++group) {
    float most = 0;
    for (const std::int32_t c :
         order.subspan(group * size, std::min(size, count_ - group * size))) {
      most = std::max(most, drift[c]);
    }
    group_drift_[stamp * plan.group_stride() + group] = most;
  }
}

template <class T>
void Drift<T>::next_stamp() {
  ++stamp_;
  clear_stamp();
}

template <class T>
void Drift<T>::restart() {
  stamp_ = 0;
  std::ranges::fill(in_history_, 0);
  clear_stamp();
}

template <class T>
void Drift<T>::clear_stamp() {
  const std::size_t groups = store_.plan().group_stride();
  std::fill_n(center_drift_.data() + stamp_ * count_, count_, 0.0F);
  std::fill_n(margin_drift_.data() + stamp_ * count_, count_, 0.0F);
  // The padding's bounds come out infinite, so it never looks like an open group.
  float* group_drift = group_drift_.data() + stamp_ * groups;
  std::fill_n(group_drift, groups, -std::numeric_limits<float>::infinity());
  std::fill_n(group_drift, store_.plan().group_count, 0.0F);
}

template <class T>
void Drift<T>::describe(Bounds& bounds) const {
  bounds.center_count = count_;
  bounds.center_drift = center_drift_.data();
  bounds.margin_drift = margin_drift_.data();
  bounds.group_drift = group_drift_.data();
  bounds.stamp = stamp_;
}

template class Drift<float>;
template class Drift<double>;

}  // namespace nucleate::cpu
