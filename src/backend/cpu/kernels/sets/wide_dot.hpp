#pragma once

#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// What the sets share whose instruction adds four byte products straight into 32 bits.
template <std::size_t Lanes, int RowOffset>
struct WideDot {
  using Sums = Vec<std::int32_t, Lanes>;
  static constexpr int kLargestCode = 127;
  /// Added to a row's codes, where the instruction wants them unsigned.
  static constexpr int kRowOffset = RowOffset;
  /// Sums are widened after this many columns, over which the codes' norm is limited. Here neither
  /// is needed, so a run is as long as any row that is encoded.
  static constexpr std::size_t kRunCols = 1 << 16;
  static constexpr float kLargestRunNorm = kInfinity;

  NUCLEATE_INLINE static Sums widen(Sums sums) { return sums; }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
