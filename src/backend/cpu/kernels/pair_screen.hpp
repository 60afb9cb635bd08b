// Scores a panel's centres as they lie, for rows too few to repay packing them.
#pragma once

#include "backend/cpu/kernels/intervals.hpp"
#include "backend/cpu/kernels/pair_sums.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// For the sums of four centres from `first` on: at most `kHuge`, but infinite past the last.
template <class T>
NUCLEATE_INLINE Vec<float, 4> pair_scores(const Scan<T>& scan, std::size_t first, Vec<T, 4> sums) {
  const auto exists =
      lane_indices<Vec<std::int32_t, 4>>() < static_cast<std::int32_t>(scan.centers.count - first);
  return exists ? low_end(in_units(sums, scan.space), scan.space.parallel)
                : splat<Vec<float, 4>>(kInfinity);
}

template <class T>
class PairScreen {
 public:
  using Scores = Vec<float, 4>;
  static constexpr bool kRefined = true;
  static constexpr std::size_t kTileRows = 2;

  explicit PairScreen(const Scan<T>& scan) : scan_(scan) {}

  const void* operand(std::size_t row, std::size_t /*visit*/) const {
    return scan_.rows.values + row * scan_.rows.stride;
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void score(const void* const* operands, const std::byte* panel,
                             Scores (&scores)[Rows][kPanelWidth / 4]) const {
    const T* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = static_cast<const T*>(operands[r]);
    std::size_t first = (panel - scan_.centers.panels) / scan_.centers.panel_bytes * kPanelWidth;
    for (std::size_t v = 0; v < kPanelWidth / 4; ++v, first += 4) {
      Vec<T, 4> sums[Rows] = {};
      if (first < scan_.centers.count) add_pair_sums<4>(scan_, rows, first, sums);
      for (std::size_t r = 0; r < Rows; ++r) scores[r][v] = pair_scores(scan_, first, sums[r]);
    }
  }

 private:
  const Scan<T>& scan_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
