// Whatever the compiler targets by default. It has no 8-bit product, so it screens in floats.
#pragma once

#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr const char* kSetName = "baseline";
inline constexpr std::size_t kPanelVectorBytes = 16;
inline constexpr std::size_t kAccumulators = 8;
using Dot = void;

}  // namespace nucleate::cpu::NUCLEATE_SET
