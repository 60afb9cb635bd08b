#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/sum_keeper.hpp"

namespace nucleate::cpu {

/// A fit's rows in tiles by cluster, with their bounds: see kernels/cohort_search.hpp. They take
/// over from the first passes of `Method::product_lanes`.
template <class T>
class Cohorts {
 public:
  Cohorts(RowStore<T>& store, const Centers<T>& centers, std::span<const std::int32_t> labels);

  /// False if some row is too far from the rest for products.
  bool is_usable() const { return is_usable_; }
  /// Whether so many rows have changed cluster that new tiles would pay.
  bool is_stale() const;

  /// `drift` bounds each centre's move since `labels` were set, and is padded to `kFloatPadding`.
  void assign(const Centers<T>& centers, const float* drift, std::span<std::int32_t> labels,
              SumKeeper<T>& sums);

 private:
  struct alignas(kCacheLine) Desk {
    std::vector<std::uint32_t> lists;
    std::vector<float> excess;
    Buffer<float> scores;
    std::size_t changes = 0;
  };

  /// The part of a `Cohort` that is one worker's.
  Cohort room_for(std::size_t worker);
  Scan<T> scan_of(const Centers<T>& centers, std::size_t worker) const;
  Cohort cohort(std::size_t index, Cohort room = {}) const;

  RowStore<T>& store_;
  std::size_t tile_rows_;
  std::size_t count_;
  std::size_t gap_stride_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::int32_t> labels_;
  Buffer<float> tiles_;
  Buffer<float> gaps_;
  std::vector<Desk> desks_;
  std::size_t passes_ = 0;
  bool is_usable_ = true;
};

}  // namespace nucleate::cpu
