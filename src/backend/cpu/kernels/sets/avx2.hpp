#pragma once

#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr const char* kSetName = "avx2";
inline constexpr std::size_t kPanelVectorBytes = 32;
inline constexpr std::size_t kAccumulators = 8;

/// Widening every product to 32 bits would cost a third of the speed. Instead, 16-bit sums run over
/// 64 columns, and codes are scaled so that by Cauchy-Schwarz no such sum can end beyond 16 bits.
/// It may wrap on the way.
struct Dot {
  using Sums = Vec<std::uint16_t, 16>;
  /// vpmaddubsw saturates above 32767, and 2 * (90 + 90) * 90 is less.
  static constexpr int kLargestCode = 90;
  static constexpr int kRowOffset = 90;
  static constexpr std::size_t kRunCols = 64;
  /// 181^2 < 32768, and rounding 32 codes adds less than 3 to their norm.
  static constexpr float kLargestRunNorm = 178;

  NUCLEATE_INLINE static Sums add(Sums sums, Vec<std::int32_t, 8> row, Vec<std::int32_t, 8> panel) {
    sums += Sums(_mm256_maddubs_epi16(__m256i(row), __m256i(panel)));
    asm("" : "+x"(sums));  // Keeps GCC from reordering the additions, which spills registers.
    return sums;
  }

  NUCLEATE_INLINE static Vec<std::int32_t, 8> widen(Sums sums) {
    return Vec<std::int32_t, 8>(_mm256_madd_epi16(__m256i(sums), _mm256_set1_epi16(1)));
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
