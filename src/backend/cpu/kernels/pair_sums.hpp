// Squared distances between a few rows and a few centres as they lie, with columns across the lanes
// of a vector.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Adds to each row's `totals` its sums for `Count` centres, 2 or 4, from `first` on. Past the last
/// centre, lanes mean nothing.
template <std::size_t Count, std::size_t Rows, class T, class Totals>
NUCLEATE_INLINE void add_pair_sums(const Scan<T>& scan, const T* const (&rows)[Rows],
                                   std::size_t first, Totals (&totals)[Rows]) {
  using V = Native<T>;
  // Short runs keep the rounding within `Space::parallel`.
  constexpr std::size_t kRunCols = 32 * kLanes<V>;
  const std::size_t cols = scan.space.cols;
  const T* centers[Count];
  NUCLEATE_UNROLL
  for (std::size_t c = 0; c < Count; ++c) {
    centers[c] = scan.centers.values + min(first + c, scan.centers.count - 1) * cols;
  }
  for (std::size_t col = 0; col < cols;) {
    V sums[Rows][4];
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < 4 * Rows; ++i) sums[i % Rows][i / Rows] = V{};
    const auto add = [&] [[gnu::always_inline]] (auto read) {
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < Rows * Count; ++i) {
        const V difference = read(rows[i % Rows]) - read(centers[i / Rows]);
        sums[i % Rows][i / Rows] += difference * difference;
      }
    };
    const std::size_t end = min(col + kRunCols, cols);
    for (; col + kLanes<V> <= end; col += kLanes<V>) {
      add([&](const T* values) { return load<V>(values + col); });
    }
    if (const auto left = static_cast<std::ptrdiff_t>(end - col); left != 0) {
      add([&](const T* values) { return load_first<V>(values + col, left); });
      col = end;
    }
    NUCLEATE_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) totals[r] += convert<Lane<Totals>>(sum_of_each(sums[r]));
  }
}

/// Calls `take(first centre, totals)` for all the centres, four at a time.
template <class Total, std::size_t Rows, class T, class Take>
NUCLEATE_INLINE void for_pair_sums(const Scan<T>& scan, const T* const (&rows)[Rows], Take take) {
  for (std::size_t first = 0; first < scan.centers.count; first += 4) {
    Vec<Total, 4> totals[Rows] = {};
    first + 2 < scan.centers.count ? add_pair_sums<4>(scan, rows, first, totals)
                                   : add_pair_sums<2>(scan, rows, first, totals);
    take(first, totals);
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
