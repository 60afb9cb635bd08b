// Bounds to 16 bits and back, always rounding down. A word holds those of two rows.
#pragma once

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/kernels/transpose.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr int kDroppedBits = 12;

inline void narrow_tile(const float* bounds, float least, std::uint16_t* kept) {
  const auto base = Ints(splat<Floats>(least));
  const auto narrowed = [&](const float* from) {
    return min(max(load<Ints>(from) - base, Ints{}) >> kDroppedBits, splat<Ints>(0xffff));
  };
  for (std::size_t row = 0; row < kKeptSide; row += 2, bounds += 2 * kKeptSide) {
    for (std::size_t at = 0; at < kKeptSide; at += kLanes<Floats>, kept += 2 * kLanes<Floats>) {
      store(kept, narrowed(bounds + at) |
                      Ints(Native<std::uint32_t>(narrowed(bounds + kKeptSide + at)) << 16));
    }
  }
}

inline void widen_tile(const std::uint16_t* kept, float least, bool transposed, float* bounds) {
  using Words = Native<std::uint32_t>;
  constexpr std::size_t kRows = kLanes<Floats>;
  const auto base = Words(splat<Floats>(least));
  const auto widened = [&](Words code) { return Floats((code << kDroppedBits) + base) - least; };
  alignas(64) float band[kRows][kKeptSide];
  const float* band_rows[kRows];
  for (std::size_t row = 0; row < kRows; ++row) band_rows[row] = band[row];
  for (std::size_t first = 0; first < kKeptSide; first += kRows) {
    float* out = transposed ? band[0] : bounds + first * kKeptSide;
    for (std::size_t row = 0; row < kRows; row += 2, out += 2 * kKeptSide) {
      for (std::size_t at = 0; at < kKeptSide; at += kRows, kept += 2 * kRows) {
        __builtin_prefetch(kept + 1024);
        store(out + at, widened(load<Words>(kept) & 0xffff));
        store(out + kKeptSide + at, widened(load<Words>(kept) >> 16));
      }
    }
    if (transposed) transpose(band_rows, kKeptSide, bounds + first, kKeptSide);
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
