// Every row's distance to every centre. No choice hangs on these, so they need not be reference
// distances: short sums of direct differences, totalled in doubles, are right to a few ulps.
#pragma once

#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/float_screen.hpp"
#include "backend/cpu/kernels/pair_sums.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T, class Out>
class AllDistances {
 public:
  AllDistances(const Scan<T>& scan, Out* out) : scan_(scan), out_(out) {}

  void run() const {
    if (scan_.method != Method::pairs) return run_panels();
    std::size_t row = 0;
    for (; row + 2 <= scan_.rows.count; row += 2) measure_pairs<2>(row);
    if (row < scan_.rows.count) measure_pairs<1>(row);
  }

 private:
  using Screen = FloatScreen<T>;
  using V = Screen::Values;
  using Doubles = Native<double>;
  static constexpr bool kFloats = std::is_same_v<T, float>;
  static constexpr std::size_t kColsPerSum = 64;
  static constexpr std::size_t kRowsPerPanelLoad = 12 * Screen::kTileRows;
  static constexpr std::size_t kParts = kPanelWidth / kLanes<Doubles>;

  const T* values_of(std::size_t row) const { return scan_.rows.values + row * scan_.rows.stride; }

  void run_panels() const {
    for (std::size_t first = 0; first < scan_.rows.count; first += kRowsPerPanelLoad) {
      const std::size_t count = min(scan_.rows.count - first, kRowsPerPanelLoad);
      for (std::size_t panel = 0; panel < scan_.centers.panel_count; ++panel) {
        // A run of the panel's columns stays in the nearest cache while all these rows meet it.
        Doubles totals[kRowsPerPanelLoad][kParts];
        for (std::size_t col = 0; col < scan_.space.cols; col += kColsPerSum) {
          std::size_t i = 0;
          for (; i + Screen::kTileRows <= count; i += Screen::kTileRows) {
            measure<Screen::kTileRows>(first + i, panel, col, totals + i);
          }
          for (; i < count; ++i) measure<1>(first + i, panel, col, totals + i);
        }
      }
    }
  }

  template <std::size_t Rows>
  void measure_pairs(std::size_t first_row) const {
    const T* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = values_of(first_row + r);
    for_pair_sums<double>(scan_, rows, [&](std::size_t first, const auto& totals) {
      for (std::size_t r = 0; r < Rows; ++r) {
        for (std::size_t c = first; c < min(first + 4, scan_.centers.count); ++c) {
          const double total = totals[r][c - first];
          out_[(first_row + r) * scan_.centers.count + c] =
              is_out_of_range(total) ? exact(first_row + r, c) : static_cast<Out>(sqrt(total));
        }
      }
    });
  }

  /// Squares that a float cannot hold are taken again in doubles.
  template <class Total>
  NUCLEATE_INLINE static auto is_out_of_range(Total total) {
    return (total < (kFloats ? 1e-22 : 0)) | (total > (kFloats ? 1e38 : double{kInfinity}));
  }

  Out exact(std::size_t row, std::size_t center) const {
    const std::size_t cols = scan_.space.cols;
    return static_cast<Out>(
        sqrt(reference_distance(values_of(row), scan_.centers.values + center * cols, cols)));
  }

  /// Adds one run of columns to the totals, and writes them after the last.
  template <std::size_t Rows>
  NUCLEATE_INLINE void measure(std::size_t first_row, std::size_t panel, std::size_t col,
                               Doubles (*totals)[kParts]) const {
    const void* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = values_of(first_row + r);
    const std::size_t end = min(scan_.space.cols, col + kColsPerSum);
    V sums[Rows][Screen::kVectors] = {};
    Screen::add_squares(rows, scan_.centers.panels + panel * scan_.centers.panel_bytes, col, end,
                        sums);
    NUCLEATE_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
      T lanes[kPanelWidth];
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < Screen::kVectors; ++v) store(lanes + v * kLanes<V>, sums[r][v]);
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < kParts; ++i) {
        const Doubles part =
            convert<double>(load<Vec<T, kLanes<Doubles>>>(lanes + i * kLanes<Doubles>));
        totals[r][i] = col == 0 ? part : totals[r][i] + part;
      }
    }
    for (std::size_t r = 0; end == scan_.space.cols && r < Rows; ++r) {
      write(first_row + r, panel * kPanelWidth, totals[r]);
    }
  }

  NUCLEATE_INLINE void write(std::size_t row, std::size_t first_center,
                             const Doubles* totals) const {
    const std::size_t count = min(kPanelWidth, scan_.centers.count - first_center);
    Out* const out = out_ + row * scan_.centers.count + first_center;
    Out padded[kPanelWidth];
    unsigned out_of_range = 0;
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < kParts; ++i) {
      const std::size_t lane = i * kLanes<Doubles>;
      store((count == kPanelWidth ? out : padded) + lane, convert<Out>(sqrt(totals[i])));
      if constexpr (kFloats) out_of_range |= bits_of(is_out_of_range(totals[i])) << lane;
    }
    for (std::size_t i = 0; count < kPanelWidth && i < count; ++i) out[i] = padded[i];
    for_each_bit(out_of_range & ((1U << count) - 1),
                 [&](std::size_t lane) { out[lane] = exact(row, first_center + lane); });
  }

  const Scan<T>& scan_;
  Out* out_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
