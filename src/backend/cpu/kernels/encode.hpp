// Rows and centres as 8-bit codes, with the terms that bound what the codes lose.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Stored in front of the codes. x is the vector less the origin, and q its codes times `scale`.
struct CodeTerms {
  float scale;
  float norm;      ///< At least |x| and |q|.
  float residual;  ///< At least |x - q|.
  float floor;     ///< At most |x|^2, less this vector's share of a score's rounding.
  float width;     ///< What `floor` may be short by, plus that share.
};

/// One vector of `values - origin`, of which only `count` lanes exist unless `Whole`.
template <bool Whole, class T>
NUCLEATE_INLINE Floats centered(const Space<T>& space, const T* values, std::size_t col) {
  const auto difference = [&](std::size_t at) {
    using V = Native<T>;
    if constexpr (Whole) return load<V>(values + at) - load<V>(space.origin + at);
    const auto left = static_cast<std::ptrdiff_t>(space.cols - at);
    return load_first<V>(values + at, left) - load_first<V>(space.origin + at, left);
  };
  if constexpr (std::is_same_v<T, float>) {
    return difference(col);
  } else {
    return concatenate(convert<float>(difference(col) * space.unit),
                       convert<float>(difference(col + kLanes<Floats> / 2) * space.unit));
  }
}

/// Writes the terms, then the codes plus `offset`, padded to whole vectors. `buffer` is as long.
template <class Dot, class T>
void encode(const Space<T>& shared_space, const T* values, int offset, float* buffer,
            std::byte* out) {
  const Space<T> space = shared_space;  // A copy, which the stores cannot alias.
  Floats peak{};
  Floats energy{};
  Vec<float, 4> run_peak{};
  for (std::size_t run = 0; run < space.cols; run += Dot::kRunCols) {
    const std::size_t end = min(space.cols, run + Dot::kRunCols);
    Floats run_energy{};
    const auto take = [&](std::size_t col, Floats x) {
      store(buffer + col, x);
      peak = max(peak, x * x);
      run_energy += x * x;
    };
    std::size_t col = run;
    for (; col + kLanes<Floats> <= end; col += kLanes<Floats>) {
      take(col, centered<true>(space, values, col));
    }
    if (col < end) take(col, centered<false>(space, values, col));
    energy += run_energy;
    if constexpr (Dot::kLargestRunNorm < kInfinity) {
      // One narrow sum takes columns 0 and 1 of every step, and another takes 2 and 3.
      const auto step = fold_once(run_energy, [](auto a, auto b) { return a + b; });
      run_peak = max(run_peak, step + Vec<float, 4>{step[1], step[0], step[3], step[2]});
    }
  }

  const Rounding& rounding = space.serial;
  const float square = sum_of(energy);
  if (!(square < kHuge / 64)) {
    // Too large to score: an interval that excludes nothing sends every pair to be settled.
    store(out,
          CodeTerms{.scale = 0, .norm = 0, .residual = 0, .floor = -kHuge, .width = kInfinity});
    std::memset(out + sizeof(CodeTerms), offset, round_up(space.cols, kLanes<Floats>));
    return;
  }
  constexpr float kLeastScale = 1e-18F;
  const float scale =
      max(kLeastScale, sqrt(max(max_of(peak) / (Dot::kLargestCode * Dot::kLargestCode),
                                max_of(run_peak) / (Dot::kLargestRunNorm * Dot::kLargestRunNorm))));

  // Adding this rounds to an integer, and leaves the code in the lowest byte.
  const float rounder = 0x1.8p23F + static_cast<float>(offset);
  const float inverse = 1 / scale;
  Floats lost{};
  for (std::size_t col = 0; col < space.cols; col += kLanes<Floats>) {
    const auto x = load<Floats>(buffer + col);
    const Floats rounded = x * inverse + rounder;
    store_low_bytes(out + sizeof(CodeTerms) + col, Ints(rounded));
    const Floats error = x - (rounded - rounder) * scale;
    lost += error * error;
  }

  const float floor = square * rounding.down - rounding.tiny;
  const float ceiling = square * rounding.widen + rounding.tiny;
  const float norm = sqrt(ceiling);
  const float residual = sqrt(sum_of(lost) * rounding.widen + rounding.tiny) + norm * 0x1p-20F;
  store(out, CodeTerms{scale, norm + residual, residual, floor, ceiling - floor});
}

}  // namespace nucleate::cpu::NUCLEATE_SET
