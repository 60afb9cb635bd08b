#include "backend/cpu/assigner.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/center_order.hpp"

namespace nucleate::cpu {
namespace {

/// Starting centres are single rows, which say little about where the means will be. The first
/// passes prune little anyway, so the groups' bounds lose little by starting over.
constexpr std::size_t kRegroupAtPass = 2;
/// With fewer rows than these, ordering the centres or trying the codes costs more than it can
/// save.
constexpr std::size_t kRowsPerCenterToRegroup = 8;
constexpr std::size_t kRowsToTryCodes = 512;

}  // namespace

template <class T>
Assigner<T>::Assigner(RowStore<T>& store)
    : store_(store),
      method_(store.plan().method),
      labels_(large_vector<std::int32_t>(store.job().points.rows(), -1)),
      panels_(store, store.job().n_clusters) {
  if (store.job().purpose == Purpose::fit) sums_.emplace(store);
  if (store.plan().keep_margins) bounds_.emplace(store);
}

template <class T>
void Assigner<T>::assign(const T* centers) {
  const std::vector<std::size_t> moved = follow(centers);
  Centers<T> packed = panels_.pack(method_, centers, moved);
  const Coverage coverage = passes_ == 0 ? Coverage::all_rows : Coverage::some_rows;
  if (passes_++ == 0 && method_ == Method::code_panels && labels_.size() >= kRowsToTryCodes) {
    step_up_if_codes_lose(store_.try_codes(packed));
    packed = panels_.pack(method_, centers);
  }
  tally_ = tally_ + store_.scan(method_, packed, coverage, [&](Range rows, const Scan<T>& scan) {
    std::int32_t* labels = &labels_[rows.begin];
    const Tally tally =
        store_.screens().assign(scan, bounds_ ? bounds_->from_row(rows.begin) : Bounds{}, labels);
    if (sums_) sums_->apply(rows, scan.rows, labels, {scan.scratch.changes, tally.changes});
    return tally;
  });
  if (sums_) sums_->gather();
  step_up_if_codes_lose(tally_);
}

template <class T>
std::vector<std::size_t> Assigner<T>::follow(const T* centers) {
  const std::size_t count = store_.job().n_clusters;
  const std::size_t cols = store_.space().cols;
  std::vector<std::size_t> moved;
  if (passes_ == 0) {
    if (sums_) last_centers_.assign(centers, centers + count * cols);
    return moved;
  }
  for (std::size_t c = 0; c < count; ++c) {
    if (std::memcmp(centers + c * cols, &last_centers_[c * cols], cols * sizeof(T)) != 0) {
      moved.push_back(c);
    }
  }
  if (bounds_) {
    const bool regroup = passes_ == kRegroupAtPass && bounds_->has_groups() &&
                         labels_.size() >= kRowsPerCenterToRegroup * count;
    bounds_->advance(last_centers_.data(), centers, moved, panels_.order(), labels_, regroup);
    if (regroup) panels_.reorder(order_centers(store_, centers));
  }
  for (const std::size_t c : moved) std::copy_n(centers + c * cols, cols, &last_centers_[c * cols]);
  return moved;
}

template <class T>
void Assigner<T>::step_up_if_codes_lose(const Tally& tally) {
  if (method_ != Method::code_panels || !store_.costs().codes_lose(tally)) return;
  method_ = store_.plan().fallback;
  if (bounds_ && !uses_panels(method_)) bounds_->drop_groups();
}

template class Assigner<float>;
template class Assigner<double>;

}  // namespace nucleate::cpu
