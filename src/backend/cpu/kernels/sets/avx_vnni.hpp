#pragma once

#include "backend/cpu/kernels/sets/wide_dot.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr const char* kSetName = "avx_vnni";
inline constexpr std::size_t kPanelVectorBytes = 32;
inline constexpr std::size_t kAccumulators = 12;

struct Dot : WideDot<8, 128> {
  NUCLEATE_INLINE static Sums add(Sums sums, Sums row, Sums panel) {
    return Sums(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(row), __m256i(panel)));
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
