#include "backend/cpu/screen_assigner.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/center_order.hpp"
#include "backend/cpu/hubs.hpp"
#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"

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
ScreenAssigner<T>::ScreenAssigner(RowStore<T>& store)
    : store_(store),
      method_(store.plan().method),
      labels_(large_vector<std::int32_t>(store.job().points.rows(), -1)),
      panels_(store, store.job().n_clusters) {
  if (store.job().purpose == Purpose::fit) sums_.emplace(store);
  if (store.plan().keep_margins) bounds_.emplace(store);
}

template <class T>
void ScreenAssigner<T>::assign(MatrixView view) {
  const T* centers = row_of<T>(view, 0);
  const std::vector<std::size_t> moved = follow(centers);
  Centers<T> packed = panels_.pack(method_, centers, moved);
  const Coverage coverage = passes_ == 0 ? Coverage::all_rows : Coverage::some_rows;
  if (passes_++ == 0 && method_ == Method::code_panels && labels_.size() >= kRowsToTryCodes) {
    step_up_if_codes_lose(store_.try_codes(packed));
    packed = panels_.pack(method_, centers);
  }
  if (store_.plan().hubs > 0 && uses_panels(method_) &&
      (store_.plan().forces_hubs || Hubs<T>::would_pay(store_, centers))) {
    return Hubs<T>(store_, method_, centers).assign(labels_);
  }
  if (assign_cohorts(packed)) return sums_->gather();
  tally_ = tally_ + store_.scan(method_, packed, coverage, [&](Range rows, const Scan<T>& scan) {
    std::int32_t* labels = &labels_[rows.begin];
    const Tally tally =
        store_.screens().assign(scan, bounds_ ? bounds_->from_row(rows.begin) : Bounds{}, labels);
    for (const auto [row, from] : std::span(scan.scratch.changes, sums_ ? tally.changes : 0)) {
      sums_->move(scan.rows.values + row * scan.rows.stride, store_.job().weights[rows.begin + row],
                  from, labels[row], rows.worker);
    }
    return tally;
  });
  if (sums_) sums_->gather();
  step_up_if_codes_lose(tally_);
}

template <class T>
std::vector<std::size_t> ScreenAssigner<T>::follow(const T* centers) {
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
  if (store_.plan().use_cohorts) {
    drift_.assign(round_up(count, kFloatPadding), 0);
    for (const std::size_t c : moved) {
      drift_[c] = kUp * store_.screens().distance_at_most(store_.space(), centers + c * cols,
                                                          &last_centers_[c * cols]);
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
bool ScreenAssigner<T>::assign_cohorts(const Centers<T>& centers) {
  // Rows that the products leave in doubt cost more in a cohort than in a scan.
  const bool starts = store_.plan().use_cohorts && passes_ == kRegroupAtPass + 1 &&
                      tally_.doubts <= labels_.size() / 2;
  if (starts || (cohorts_ && cohorts_->is_stale())) cohorts_.emplace(store_, centers, labels_);
  if (cohorts_ && !cohorts_->is_usable()) cohorts_.reset();
  if (!cohorts_) return false;
  bounds_.reset();
  cohorts_->assign(centers, drift_.data(), labels_, *sums_);
  return true;
}

template <class T>
void ScreenAssigner<T>::step_up_if_codes_lose(const Tally& tally) {
  if (method_ != Method::code_panels || !store_.costs().loses_to_floats(method_, tally)) return;
  method_ = store_.plan().fallback;
  if (bounds_ && !uses_panels(method_)) bounds_->drop_groups();
}

template class ScreenAssigner<float>;
template class ScreenAssigner<double>;

}  // namespace nucleate::cpu
