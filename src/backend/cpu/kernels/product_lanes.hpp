// Rows across the lanes of a vector, scored by ‖x‖² + ‖c‖² − 2x·c in floats: half the arithmetic of
// direct differences, but with an error that grows with the norms. docs/screening.md has the bound.
#pragma once

#include "backend/cpu/kernels/intervals.hpp"
#include "backend/cpu/kernels/transpose.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// One tile of rows: their squared norms, then their columns. A score is a lower bound on the
/// squared distance, but for `tiny`.
template <class T>
class ProductLanes {
 public:
  using V = Widest<float>;
  static constexpr std::size_t kWidth = kLanes<V>;
  static constexpr std::size_t kVectors = 2;
  static constexpr std::size_t kTileRows = kVectors * kWidth;
  /// Scores say nothing of a row whose squared norm is above this, and give no ceiling above it.
  static constexpr float kFar = 1e34F;

  ProductLanes(const Scan<T>& scan, float* tile)
      : scan_(scan), error_(static_cast<float>(4 * scan.space.cols + 24) * 0x1p-24F), tile_(tile) {}
  explicit ProductLanes(const Scan<T>& scan)
      : ProductLanes(scan, reinterpret_cast<float*>(scan.scratch.transposed +
                                                    scan.space.cols * kTileRows * sizeof(T))) {}

  /// Each centre becomes its squared norm, then its values times -2.
  void pack(std::size_t panel, std::byte* out) const {
    const Space<T>& space = scan_.space;
    const std::size_t end = min(scan_.centers.count, (panel + 1) * kPanelWidth);
    auto* packed = reinterpret_cast<float*>(out);
    for (std::size_t c = panel * kPanelWidth; c < end; ++c, packed += space.cols + 1) {
      const T* center = scan_.centers.values + c * space.cols;
      float norm = 0;
      for (std::size_t col = 0; col < space.cols; ++col) {
        const auto x = static_cast<float>((center[col] - space.origin[col]) * space.unit);
        packed[1 + col] = -2 * x;
        norm += x * x;
      }
      packed[0] = norm * (1 - error_);
      if (norm < 100 * kFar) continue;
      packed[0] = 10 * kFar;
      for (std::size_t col = 0; col < space.cols; ++col) packed[1 + col] = 0;
    }
  }

  /// Fills the tile with the block's rows `row_at(0)` to `row_at(count - 1)`, and repeats the last.
  template <class RowAt>
  NUCLEATE_INLINE void fill(std::size_t count, RowAt row_at) const {
    const Space<T> space = scan_.space;
    const RowBlock<T> block = scan_.rows;
    constexpr std::size_t kStep = kLanes<Native<T>>;
    T* const raw = reinterpret_cast<T*>(scan_.scratch.transposed);
    for (std::size_t first = 0; first < kTileRows; first += kStep) {
      const T* rows[kStep];
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < kStep; ++i) {
        rows[i] = block.values + row_at(min(first + i, count - 1)) * block.stride;
      }
      transpose(rows, space.cols, raw + first, kTileRows);
    }
    for (std::size_t first = 0; first < kTileRows; first += kWidth) {
      V norm{};
      for (std::size_t col = 0; col < space.cols; ++col) {
        const V x = in_frame(raw + col * kTileRows + first, space.origin[col], space.unit);
        store(tile_ + (1 + col) * kTileRows + first, x);
        norm += x * x;
      }
      store(tile_ + first, norm * (1 - error_));
    }
  }

  /// Calls `take(i, scores)` for the centres `center_at(0)` to `center_at(count - 1)`.
  template <class CenterAt, class Take>
  NUCLEATE_INLINE void score(std::size_t count, CenterAt center_at, Take take) const {
    constexpr std::size_t kAtOnce = 4;
    std::size_t i = 0;
    for (; i + kAtOnce <= count; i += kAtOnce) score_some<kAtOnce>(i, center_at, take);
    for (; i < count; ++i) score_some<1>(i, center_at, take);
  }

  /// The upper bound that goes with a score for vector `v`, or else `kHuge`, which no score
  /// reaches.
  NUCLEATE_INLINE V ceiling(V score, std::size_t v) const {
    const V slack = load<V>(tile_ + v * kWidth) * (7 * error_) + 2 * scan_.space.serial.tiny;
    const V high = (max(score, V{}) + slack) * (1 + 5 * error_);
    return high < kFar ? high : splat<V>(kHuge);
  }

  /// A bit for each row that scores can be used for.
  NUCLEATE_INLINE unsigned usable_rows() const {
    return bits_below(load<V>(tile_), splat<V>(kFar)) |
           bits_below(load<V>(tile_ + kWidth), splat<V>(kFar)) << kWidth;
  }

 private:
  NUCLEATE_INLINE static V in_frame(const T* values, T origin, T unit) {
    const auto part = [&]<class Part>(Part loaded) {
      return convert<float>((loaded - origin) * unit);
    };
    if constexpr (std::is_same_v<T, float>) {
      return part(load<V>(values));
    } else {  // By halves: GCC takes a vector that is wider than a register through the stack.
      using Half = Widest<double>;
      return concatenate(part(load<Half>(values)), part(load<Half>(values + kLanes<Half>)));
    }
  }

  template <std::size_t Count, class CenterAt, class Take>
  NUCLEATE_INLINE void score_some(std::size_t first, CenterAt center_at, Take take) const {
    const std::size_t cols = scan_.space.cols;
    const float* centers[Count];
    V sums[Count][kVectors];
    NUCLEATE_UNROLL
    for (std::size_t c = 0; c < Count; ++c) {
      centers[c] =
          reinterpret_cast<const float*>(scan_.centers.panels) + center_at(first + c) * (cols + 1);
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v)
        sums[c][v] = load<V>(tile_ + v * kWidth) + centers[c][0];
    }
    std::size_t col = 1;
    do {
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < Count * kVectors; ++i) {
        sums[i / kVectors][i % kVectors] +=
            load<V>(tile_ + col * kTileRows + i % kVectors * kWidth) * centers[i / kVectors][col];
      }
    } while (col++ < cols);
    NUCLEATE_UNROLL
    for (std::size_t c = 0; c < Count; ++c) take(first + c, sums[c]);
  }

  const Scan<T>& scan_;
  float error_;
  float* tile_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
