#pragma once

#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Writes column j of one vector's worth of rows to `out + j * out_stride`.
template <class T>
NUCLEATE_INLINE void transpose(const T* const* rows, std::size_t cols, T* out,
                               std::size_t out_stride) {
  std::size_t col = 0;
#ifdef __AVX2__
  constexpr std::size_t kHalf = 16 / sizeof(T);
  for (; col + kHalf <= cols; col += kHalf) {
    const auto halves = [&](std::size_t i) {
      return _mm256_set_m128(load<__m128>(rows[i + kHalf] + col), load<__m128>(rows[i] + col));
    };
    const auto interleave = [&](std::size_t j, __m256 a, __m256 b) {
      store(out + (col + j) * out_stride, _mm256_shuffle_ps(a, b, 0x44));
      store(out + (col + j + 1) * out_stride, _mm256_shuffle_ps(a, b, 0xee));
    };
    if constexpr (kHalf == 2) {
      interleave(0, halves(0), halves(1));
    } else {
      const __m256 r[] = {halves(0), halves(1), halves(2), halves(3)};
      interleave(0, _mm256_unpacklo_ps(r[0], r[1]), _mm256_unpacklo_ps(r[2], r[3]));
      interleave(2, _mm256_unpackhi_ps(r[0], r[1]), _mm256_unpackhi_ps(r[2], r[3]));
    }
  }
#endif
  for (; col < cols; ++col) {
    Native<T> column{};
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < kLanes<Native<T>>; ++i) column[i] = rows[i][col];
    store(out + col * out_stride, column);
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
