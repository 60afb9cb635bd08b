#pragma once

#include <arm_neon.h>

#include "backend/cpu/kernels/sets/wide_dot.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr const char* kSetName = "neon_dot";
inline constexpr std::size_t kPanelVectorBytes = 16;
inline constexpr std::size_t kAccumulators = 16;

struct Dot : WideDot<4, 0> {
  NUCLEATE_INLINE static Sums add(Sums sums, Sums row, Sums panel) {
    return Sums(vdotq_s32(int32x4_t(sums), int8x16_t(row), int8x16_t(panel)));
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
