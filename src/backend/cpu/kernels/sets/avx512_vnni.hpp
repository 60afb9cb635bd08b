#pragma once

#include "backend/cpu/kernels/sets/wide_dot.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr const char* kSetName = "avx512_vnni";
inline constexpr std::size_t kPanelVectorBytes = 64;
inline constexpr std::size_t kAccumulators = 10;

struct Dot : WideDot<16, 128> {
  NUCLEATE_INLINE static Sums add(Sums sums, Sums row, Sums panel) {
    return Sums(_mm512_dpbusd_epi32(__m512i(sums), __m512i(row), __m512i(panel)));
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
