// The product of rows' 8-bit codes with a panel's. A panel's codes lie in lines: for each run of
// columns, the sums' starting values (which cancel the offset in the rows' codes), then one line
// for each step.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// A dot product instruction takes this many columns.
inline constexpr std::size_t kStepCols = 4;
/// Codes are padded to whole vectors of floats anyway, so this unrolling needs no remainder.
inline constexpr std::size_t kStepsAtOnce = kLanes<Floats> / kStepCols;
inline constexpr std::size_t kLineBytes = kPanelWidth * kStepCols;

/// A row's codes come after `Header` bytes.
template <class Dot, std::size_t Header>
struct CodeProduct {
  using Sums = Dot::Sums;
  using Words = Vec<std::int32_t, sizeof(Sums) / 4>;
  static constexpr std::size_t kVectors = kPanelWidth / kLanes<Words>;
  static constexpr std::size_t kRunSteps = Dot::kRunCols / kStepCols;

  std::size_t steps;

  std::size_t bytes() const { return (steps + ceil_div(steps, kRunSteps)) * kLineBytes; }

  /// `offset` is what was added to the record's codes.
  void copy_to_lane(const std::byte* record, std::byte* lines, std::size_t lane,
                    std::uint8_t offset) const {
    for (std::size_t step = 0, count = steps; step < count; ++step) {
      store(lines + (step + step / kRunSteps + 1) * kLineBytes + lane * kStepCols,
            load<Vec<std::uint8_t, kStepCols>>(record + Header + step * kStepCols) - offset);
    }
  }

  /// Must follow any change of the lanes.
  void write_starts(std::byte* lines) const {
    const auto offsets = splat<Words>(static_cast<std::int32_t>(Dot::kRowOffset * 0x01010101U));
    for (std::size_t first = 0; first < steps; first += kRunSteps) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        std::byte* const start =
            lines + (first + first / kRunSteps) * kLineBytes + v * sizeof(Sums);
        Sums sums{};
        for (std::size_t step = 1; step <= min(kRunSteps, steps - first); ++step) {
          sums = Dot::add(sums, offsets, load<Words>(start + step * kLineBytes));
        }
        store(start, -sums);
      }
    }
  }

  template <class Row, std::size_t Rows>
  NUCLEATE_INLINE void multiply(const Row* const* rows, const std::byte* line,
                                Words (&products)[Rows][kVectors]) const {
    multiply_run<false>(rows, 0, line, products);
    for (std::size_t step = kRunSteps; step < steps; step += kRunSteps) {
      multiply_run<true>(rows, step, line, products);
    }
  }

 private:
  /// Multiplies the run that starts at step `first`, and moves `line` past it.
  template <bool Add, class Row, std::size_t Rows>
  NUCLEATE_INLINE void multiply_run(const Row* const* rows, std::size_t first,
                                    const std::byte*& line,
                                    Words (&products)[Rows][kVectors]) const {
    Sums sums[Rows][kVectors];
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = load<Sums>(line + i % kVectors * sizeof(Sums));
    }
    line += kLineBytes;
    const std::size_t end = Header + min(steps, first + kRunSteps) * kStepCols;
    std::size_t at = Header + first * kStepCols;
#pragma GCC unroll 1
    do {
      NUCLEATE_UNROLL
      for (std::size_t step = 0; step < kStepsAtOnce; ++step, at += kStepCols, line += kLineBytes) {
        NUCLEATE_UNROLL
        for (std::size_t r = 0; r < Rows; ++r) {
          const auto row =
              splat<Words>(load<std::int32_t>(reinterpret_cast<const char*>(rows[r]) + at));
          NUCLEATE_UNROLL
          for (std::size_t v = 0; v < kVectors; ++v) {
            sums[r][v] = Dot::add(sums[r][v], row, load<Words>(line + v * sizeof(Words)));
          }
        }
      }
    } while (at < end);
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      Words& product = products[i / kVectors][i % kVectors];
      const Words run = Dot::widen(sums[i / kVectors][i % kVectors]);
      product = Add ? product + run : run;
    }
  }
};

}  // namespace nucleate::cpu::NUCLEATE_SET
