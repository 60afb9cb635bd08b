// Every row's distance to every centre. No choice hangs on these, so they need not be reference
// distances: short sums of direct differences, totalled in doubles, are right to a few ulps.
#pragma once

#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/float_screen.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T, class Out>
class AllDistances {
 public:
  AllDistances(const Scan<T>& scan, Out* out) : scan_(scan), out_(out) {}

  void run() const {
    constexpr std::size_t kRowsPerPanelLoad = 12 * Screen::kTileRows;
    for (std::size_t first = 0; first < scan_.rows.count; first += kRowsPerPanelLoad) {
      const std::size_t end = min(scan_.rows.count, first + kRowsPerPanelLoad);
      for (std::size_t panel = 0; panel < scan_.centers.panel_count; ++panel) {
        std::size_t row = first;
        for (; row + Screen::kTileRows <= end; row += Screen::kTileRows) {
          measure<Screen::kTileRows>(row, panel);
        }
        for (; row < end; ++row) measure<1>(row, panel);
      }
    }
  }

 private:
  using Screen = FloatScreen<T>;
  using V = Screen::Values;
  using Doubles = Native<double>;
  static constexpr bool kFloats = std::is_same_v<T, float>;
  static constexpr std::size_t kColsPerSum = kFloats ? 32 : 64;
  static constexpr std::size_t kParts = kPanelWidth / kLanes<Doubles>;

  const T* values_of(std::size_t row) const { return scan_.rows.values + row * scan_.rows.stride; }

  template <std::size_t Rows>
  void measure(std::size_t first_row, std::size_t panel) const {
    const void* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = values_of(first_row + r);
    const std::byte* packed = scan_.centers.panels + panel * scan_.centers.panel_bytes;
    Doubles totals[Rows][kParts] = {};
    for (std::size_t col = 0; col < scan_.space.cols; col += kColsPerSum) {
      V sums[Rows][Screen::kVectors] = {};
      Screen::add_squares(rows, packed, col, min(scan_.space.cols, col + kColsPerSum), sums);
      NUCLEATE_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        T lanes[kPanelWidth];
        NUCLEATE_UNROLL
        for (std::size_t v = 0; v < Screen::kVectors; ++v) store(lanes + v * kLanes<V>, sums[r][v]);
        NUCLEATE_UNROLL
        for (std::size_t i = 0; i < kParts; ++i) {
          const Doubles part =
              convert<double>(load<Vec<T, kLanes<Doubles>>>(lanes + i * kLanes<Doubles>));
          totals[r][i] += part;
        }
      }
    }
    for (std::size_t r = 0; r < Rows; ++r) write(first_row + r, panel * kPanelWidth, totals[r]);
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
      if constexpr (kFloats)
        out_of_range |= bits_of((totals[i] < 1e-22) | (totals[i] > 1e38)) << lane;
    }
    for (std::size_t i = 0; count < kPanelWidth && i < count; ++i) out[i] = padded[i];
    // Squares that a float cannot hold are taken again in doubles.
    for_each_bit(out_of_range & ((1U << count) - 1), [&](std::size_t lane) {
      const T* center = scan_.centers.values + (first_center + lane) * scan_.space.cols;
      out[lane] =
          static_cast<Out>(sqrt(reference_distance(values_of(row), center, scan_.space.cols)));
    });
  }

  const Scan<T>& scan_;
  Out* out_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
