// Scores by direct differences in the rows' own type. Its error is relative to the distance itself,
// so offsets, outliers and wild column scales, which defeat 8-bit codes, do not hurt it.
//
// A screen packs panels, scores tiles of rows against a panel, and says how high a distance can be
// given its score. A score is a lower bound on the squared distance.
#pragma once

#include NUCLEATE_SET_HEADER
#include "backend/cpu/kernels/intervals.hpp"
#include "backend/cpu/kernels/transpose.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T>
class FloatScreen {
 public:
  using Values = Vec<T, kPanelVectorBytes / sizeof(T)>;
  static constexpr std::size_t kVectors = kPanelWidth / kLanes<Values>;
  using Scores = Vec<float, kLanes<Values>>;
  static constexpr bool kRefined = true;
  static constexpr std::size_t kTileRows = kAccumulators / kVectors;

  explicit FloatScreen(const Scan<T>& scan) : scan_(scan) {}

  void pack(std::size_t panel, std::byte* out) const {
    constexpr std::size_t kWidth = kLanes<Native<T>>;
    const std::size_t cols = scan_.space.cols;
    const std::int32_t* centers = scan_.centers.at_position + panel * kPanelWidth;
    const T* rows[kPanelWidth];
    for (std::size_t i = 0; i < kPanelWidth; ++i) {
      rows[i] = scan_.centers.values + max(centers[i], 0) * cols;
    }
    T* values = reinterpret_cast<T*>(out);
    for (std::size_t i = 0; i < kPanelWidth; i += kWidth) {
      transpose(rows + i, cols, values + i, kPanelWidth);
    }
    for (std::size_t i = 0; i < kPanelWidth; ++i) {
      if (centers[i] < 0) values[i] = kInfinity;
    }
  }

  const void* operand(std::size_t row, std::size_t /*visit*/) const {
    return scan_.rows.values + row * scan_.rows.stride;
  }

  /// Adds the squared differences in columns `begin` to `end`.
  template <std::size_t Rows>
  NUCLEATE_INLINE static void add_squares(const void* const* rows, const std::byte* panel,
                                          std::size_t begin, std::size_t end,
                                          Values (&sums)[Rows][kVectors]) {
    const T* centers = reinterpret_cast<const T*>(panel) + begin * kPanelWidth;
#pragma GCC unroll 2
    for (std::size_t col = begin; col < end; ++col, centers += kPanelWidth) {
      NUCLEATE_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) {
        const T value = static_cast<const T*>(rows[r])[col];
        NUCLEATE_UNROLL
        for (std::size_t v = 0; v < kVectors; ++v) {
          const Values difference = load<Values>(centers + v * kLanes<Values>) - value;
          sums[r][v] += difference * difference;
        }
      }
    }
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void score(const void* const* rows, const std::byte* panel,
                             Scores (&scores)[Rows][kVectors]) const {
    Values sums[Rows][kVectors] = {};
    add_squares(rows, panel, 0, scan_.space.cols, sums);
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      const Scores sum = in_units(sums[i / kVectors][i % kVectors], scan_.space);
      scores[i / kVectors][i % kVectors] = low_end(sum, scan_.space.serial);
    }
  }

  float ceiling(float score, const void* /*operand*/, std::size_t /*position*/) const {
    return high_end(score, scan_.space.serial);
  }

 private:
  const Scan<T>& scan_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
