#include "backend/cpu/cohorts.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/arithmetic.hpp"
#include "core/sorting.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {

template <class T>
Cohorts<T>::Cohorts(RowStore<T>& store, const Centers<T>& centers,
                    std::span<const std::int32_t> labels)
    : store_(store),
      tile_rows_(2 * store.kernels().lanes),
      count_(ceil_div(labels.size(), tile_rows_)),
      gap_stride_(round_up(centers.count, kFloatPadding)),
      rows_(labels.size()),
      labels_(count_ * tile_rows_),
      tiles_(count_ * tile_rows_ * (store.space().cols + 1)),
      gaps_(count_ * gap_stride_),
      desks_(store.workers().count()) {
  std::vector<std::uint32_t> ends;
  sort_into_buckets(
      labels.size(), centers.count, [=](std::size_t row) { return labels[row]; },
      [&](std::size_t row, std::uint32_t position) { rows_[position] = row; }, ends,
      store.workers());
  std::atomic<bool> is_usable = true;
  store.workers().for_ranges({count_, 2 * tile_rows_ * store.costs().pair()}, [&](Range range) {
    const Scan<T> scan = scan_of(centers, range.worker);
    for (std::size_t index = range.begin; index < range.end; ++index) {
      const Cohort own = cohort(index);
      if (!store.screens().fill_cohort(scan, own)) is_usable = false;
      std::fill_n(own.gaps, gap_stride_, 0.0F);
      for (std::size_t i = 0; i < tile_rows_; ++i) {
        own.labels[i] = labels[own.rows[std::min(i, own.size - 1)]];
      }
    }
  });
  is_usable_ = is_usable;
}

template <class T>
bool Cohorts<T>::is_stale() const {
  std::size_t changes = 0;
  for (const Desk& desk : desks_) changes += desk.changes;
  return passes_ >= 12 && 3 * changes > count_ * tile_rows_;
}

template <class T>
void Cohorts<T>::assign(const Centers<T>& centers, const float* drift,
                        std::span<std::int32_t> labels, SumKeeper<T>& sums) {
  const Job& job = store_.job();
  const std::size_t cycles = tile_rows_ * store_.costs().row(Method::product_lanes, centers.count);
  ++passes_;
  store_.workers().for_ranges({count_, cycles / 4}, [&](Range range) {
    const Scan<T> scan = scan_of(centers, range.worker);
    Cohort room = room_for(range.worker);
    room.drift = drift;
    // Rows that changed are moved in batches, which gives them time to reach the cache.
    constexpr std::size_t kBatch = 64;
    std::array<Change, kBatch + kMaxTileRows> changes;
    std::size_t count = 0;
    for (std::size_t index = range.begin; index < range.end; ++index) {
      room.changes = &changes[count];
      const Cohort own = cohort(index, room);
      for (const std::size_t end = count + store_.screens().assign_cohort(scan, own);
           count < end;) {
        std::uint32_t& row = changes[count++].row;
        labels[own.rows[row]] = own.labels[row];
        row = own.rows[row];
        __builtin_prefetch(row_of<T>(job.points, row));
        __builtin_prefetch(row_of<T>(job.points, row) + job.points.cols() - 1);
      }
      if (count < kBatch && index + 1 < range.end) continue;
      desks_[range.worker].changes += count;
      for (const auto [row, from] : std::span(changes).first(std::exchange(count, 0))) {
        sums.move(row_of<T>(job.points, row), job.weights[row], from, labels[row], range.worker);
      }
    }
  });
}

template <class T>
Cohort Cohorts<T>::room_for(std::size_t worker) {
  Desk& desk = desks_[worker];
  const std::size_t size = gap_stride_ + kFloatPadding;
  if (desk.scores.empty()) {
    desk.lists.resize(2 * size);
    desk.excess.resize(size);
    desk.scores = Buffer<float>(size * tile_rows_);
    std::fill_n(desk.scores.data(), size * tile_rows_, 0.0F);
  }
  return {.contenders = desk.lists.data(),
          .close = &desk.lists[size],
          .excess = desk.excess.data(),
          .scores = desk.scores.data()};
}

template <class T>
Scan<T> Cohorts<T>::scan_of(const Centers<T>& centers, std::size_t worker) const {
  const MatrixView points = store_.job().points;
  Scan<T> scan = store_.empty_scan(Method::product_lanes, centers, worker);
  scan.rows = {row_of<T>(points, 0), points.stride(), points.rows()};
  return scan;
}

template <class T>
Cohort Cohorts<T>::cohort(std::size_t index, Cohort room) const {
  const std::size_t first = index * tile_rows_;
  room.size = std::min(tile_rows_, store_.job().points.rows() - first);
  room.rows = &rows_[first];
  room.labels = &labels_[first];
  room.tile = &tiles_[first * (store_.space().cols + 1)];
  room.gaps = &gaps_[index * gap_stride_];
  return room;
}

template class Cohorts<float>;
template class Cohorts<double>;

}  // namespace nucleate::cpu
