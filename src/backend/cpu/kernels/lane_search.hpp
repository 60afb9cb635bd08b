// Rows across the lanes of a vector, against one centre after another. The best and second best
// stay in registers and nothing crosses lanes, which wins where a row has little arithmetic.
#pragma once

#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/leaders.hpp"
#include "backend/cpu/kernels/ledger.hpp"
#include "backend/cpu/kernels/transpose.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T>
class LaneSearch {
 public:
  LaneSearch(const Scan<T>& scan, Ledger& ledger)
      : scan_(scan), ledger_(ledger), columns_(reinterpret_cast<T*>(scan.scratch.transposed)) {}

  void run() {
    const std::size_t count = ledger_.active_count();
    for (std::size_t first = 0; first < count; first += kTileRows) {
      ledger_.prefetch_active(scan_, first + kTileRows, kTileRows);
      search_tile(first, min(kTileRows, count - first));
    }
  }

 private:
  using V = Native<T>;
  using Indices = decltype(V{} < V{});
  static constexpr std::size_t kWidth = kLanes<V>;
  static constexpr std::size_t kVectors = 2;
  static constexpr std::size_t kTileRows = kVectors * kWidth;
  static constexpr std::size_t kCentersAtOnce = 4;

  const T* values_of(std::size_t index) const { return ledger_.active_values(scan_.rows, index); }

  void search_tile(std::size_t first, std::size_t count) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      const T* rows[kWidth];
      for (std::size_t i = 0; i < kWidth; ++i) {
        rows[i] = values_of(first + min(v * kWidth + i, count - 1));
      }
      transpose(rows, scan_.space.cols, columns_ + v * kWidth, kTileRows);
    }
    Leaders<V> leaders[kVectors];
    for_each_center([&](std::size_t center, std::size_t v, V distance) {
      leaders[v].offer(distance, splat<Indices>(center));
    });

    const Rounding& rounding = scan_.space.serial;
    float margins[kTileRows];
    float ceilings[kTileRows];
    std::int32_t labels[kTileRows];
    unsigned tied = 0;
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const auto high =
          high_end(low_end(in_units(leaders[v].best, scan_.space), rounding), rounding);
      const auto others = low_end(in_units(leaders[v].second, scan_.space), rounding);
      store(margins + v * kWidth, root_down(others) - root_up(high));
      store(ceilings + v * kWidth, high);
      store(labels + v * kWidth, convert<std::int32_t>(leaders[v].labels));
      tied |= bits_of(others <= high) << (v * kWidth);
    }
    tied &= (1U << count) - 1;
    if (tied != 0) settle_ties(first, tied, ceilings, labels);
    for (std::size_t i = 0; i < count; ++i) {
      ledger_.record(ledger_.active(first + i), labels[i], margins[i]);
    }
  }

  /// Scores the tile again, and gives the reference distance to each centre under a row's ceiling.
  [[gnu::noinline]] void settle_ties(std::size_t first, unsigned tied, const float* ceilings,
                                     std::int32_t* labels) const {
    const std::size_t cols = scan_.space.cols;
    double least[kTileRows];
    for (double& value : least) value = kInfinity;
    for_each_center([&](std::size_t center, std::size_t v, V distance) {
      const auto low = low_end(in_units(distance, scan_.space), scan_.space.serial);
      const unsigned near = bits_of(low <= load<Vec<float, kWidth>>(ceilings + v * kWidth));
      for_each_bit((near << (v * kWidth)) & tied, [&](std::size_t i) {
        const double exact =
            reference_distance(values_of(first + i), scan_.centers.values + center * cols, cols);
        if (exact < least[i]) {
          least[i] = exact;
          labels[i] = static_cast<std::int32_t>(center);
          if (exact == 0) tied &= ~(1U << i);  // Spares every later copy of this centre.
        }
      });
    });
  }

  /// Calls `take(center, vector, squared distances)` for the centres in order.
  template <class Take>
  NUCLEATE_INLINE void for_each_center(Take take) const {
    std::size_t center = 0;
    for (; center + kCentersAtOnce <= scan_.centers.count; center += kCentersAtOnce) {
      score<kCentersAtOnce>(center, take);
    }
    for (; center < scan_.centers.count; ++center) score<1>(center, take);
  }

  template <std::size_t Count, class Take>
  NUCLEATE_INLINE void score(std::size_t first, Take take) const {
    const std::size_t cols = scan_.space.cols;
    const T* centers = scan_.centers.values + first * cols;
    V sums[Count][kVectors] = {};
    for (std::size_t col = 0; col < cols; ++col) {
      NUCLEATE_UNROLL
      for (std::size_t c = 0; c < Count; ++c) {
        NUCLEATE_UNROLL
        for (std::size_t v = 0; v < kVectors; ++v) {
          const V difference =
              load<V>(columns_ + col * kTileRows + v * kWidth) - centers[c * cols + col];
          sums[c][v] += difference * difference;
        }
      }
    }
    NUCLEATE_UNROLL
    for (std::size_t c = 0; c < Count; ++c) {
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) take(first + c, v, sums[c][v]);
    }
  }

  const Scan<T>& scan_;
  Ledger& ledger_;
  T* columns_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
