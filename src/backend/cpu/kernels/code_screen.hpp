// Scores by the matrix form |x|^2 + |c|^2 - 2 x.c, with the product taken on 8-bit codes and its
// error bound subtracted. float_screen.hpp says what a screen is.
//
// A panel holds sixteen centres' terms, then for each run of columns the sums' starting values
// (which cancel the offset in the rows' codes) and one line of codes per step.
#pragma once

#include "backend/cpu/kernels/encode.hpp"
#include "backend/cpu/kernels/intervals.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

struct PanelTerms {
  // The first three are those of `CodeTerms`, times -2.
  float scale[kPanelWidth];
  float norm[kPanelWidth];
  float residual[kPanelWidth];
  float floor[kPanelWidth];
  float width[kPanelWidth];
};

/// Codes are padded to whole vectors of floats anyway, so this unrolling needs no remainder.
inline constexpr std::size_t kStepsAtOnce = kLanes<Floats> / kStepCols;
inline constexpr std::size_t kLineBytes = kPanelWidth * kStepCols;

template <class Dot>
CodeSizes code_sizes(std::size_t cols) {
  const std::size_t lines =
      round_up(cols, kLanes<Floats>) / kStepCols + ceil_div(cols, Dot::kRunCols);
  return {.row_bytes = sizeof(CodeTerms) + round_up(cols, kLanes<Floats>),
          .panel_bytes = sizeof(PanelTerms) + lines * kLineBytes};
}

template <class Dot, class T>
class CodeScreen {
  using Sums = typename Dot::Sums;
  using Words = Vec<std::int32_t, sizeof(Sums) / 4>;
  static constexpr std::size_t kVectors = kPanelWidth / kLanes<Words>;
  static constexpr std::size_t kRunSteps = Dot::kRunCols / kStepCols;

 public:
  using Scores = Vec<float, kLanes<Words>>;
  static constexpr bool kRefined = false;
  static constexpr std::size_t kTileRows = kAccumulators / kVectors;

  explicit CodeScreen(const Scan<T>& scan)
      : scan_(scan), steps_(round_up(scan.space.cols, kLanes<Floats>) / kStepCols) {}

  void pack(std::size_t panel, std::byte* out) const {
    const std::int32_t* const centers = scan_.centers.at_position + panel * kPanelWidth;
    pack_records(out, 0, [&](std::size_t lane) -> const std::byte* {
      if (centers[lane] < 0) return nullptr;
      encode<Dot>(scan_.space, scan_.centers.values + centers[lane] * scan_.space.cols, 0,
                  scan_.scratch.centered, scan_.scratch.codes);
      return scan_.scratch.codes;
    });
  }

  /// `record_of(lane)` gives what `encode` wrote with this offset, or null for padding.
  template <class RecordOf>
  void pack_records(std::byte* out, std::uint8_t offset, RecordOf record_of) const {
    auto& terms = *reinterpret_cast<PanelTerms*>(out);
    std::byte* const lines = out + sizeof(PanelTerms);
    const std::byte* record = nullptr;
    for (std::size_t lane = 0; lane < kPanelWidth; ++lane) {
      // Padding repeats the lane before it, with a score that never leads.
      const std::byte* const next = record_of(lane);
      if (next != nullptr) record = next;
      const auto own = load<CodeTerms>(record);
      terms.scale[lane] = -2 * own.scale;
      terms.norm[lane] = -2 * own.norm;
      terms.residual[lane] = -2 * own.residual;
      terms.floor[lane] = next != nullptr ? own.floor : kInfinity;
      terms.width[lane] = own.width;
      for (std::size_t step = 0; step < steps_; ++step) {
        std::memcpy(lines + (step + step / kRunSteps + 1) * kLineBytes + lane * kStepCols,
                    record + sizeof(CodeTerms) + step * kStepCols, kStepCols);
      }
    }
    using Bytes = Native<std::uint8_t>;
    const std::size_t bytes = (steps_ + ceil_div(steps_, kRunSteps)) * kLineBytes;
    for (std::size_t at = 0; offset != 0 && at < bytes; at += sizeof(Bytes)) {
      store(lines + at, load<Bytes>(lines + at) - offset);
    }
    const auto offsets = splat<Words>(static_cast<std::int32_t>(Dot::kRowOffset * 0x01010101U));
    for (std::size_t first = 0; first < steps_; first += kRunSteps) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        std::byte* const start =
            lines + (first + first / kRunSteps) * kLineBytes + v * sizeof(Sums);
        Sums sums{};
        for (std::size_t step = 1; step <= min(kRunSteps, steps_ - first); ++step) {
          sums = Dot::add(sums, offsets, load<Words>(start + step * kLineBytes));
        }
        store(start, -sums);
      }
    }
  }

  const void* operand(std::size_t row, std::size_t visit) const {
    const RowCodes& codes = scan_.codes;
    std::byte* const record = codes.cache != nullptr
                                  ? codes.cache + row * codes.row_bytes
                                  : scan_.scratch.codes + visit * codes.row_bytes;
    if (codes.filled) {
      prefetch(record, codes.row_bytes);
    } else {
      encode<Dot>(scan_.space, scan_.rows.values + row * scan_.rows.stride, Dot::kRowOffset,
                  scan_.scratch.centered, record);
    }
    return record;
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void score(const void* const* rows, const std::byte* panel,
                             Scores (&scores)[Rows][kVectors]) const {
    Words products[Rows][kVectors];
    const std::byte* line = panel + sizeof(PanelTerms);
    multiply_run<false>(rows, 0, line, products);
    for (std::size_t step = kRunSteps; step < steps_; step += kRunSteps) {
      multiply_run<true>(rows, step, line, products);
    }
    const auto& terms = *reinterpret_cast<const PanelTerms*>(panel);
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      const std::size_t r = i / kVectors;
      const std::size_t v = i % kVectors;
      const auto& row = *static_cast<const CodeTerms*>(rows[r]);
      const auto of = [&](const float* term) { return load<Scores>(term + v * kLanes<Scores>); };
      scores[r][v] = of(terms.floor) + row.floor + of(terms.norm) * row.residual +
                     of(terms.residual) * row.norm +
                     convert<float>(products[r][v]) * of(terms.scale) * row.scale;
    }
  }

  float ceiling(float score, const void* operand, std::size_t position) const {
    const auto& row = *static_cast<const CodeTerms*>(operand);
    const auto& terms = *reinterpret_cast<const PanelTerms*>(
        scan_.centers.panels + position / kPanelWidth * scan_.centers.panel_bytes);
    const std::size_t lane = position % kPanelWidth;
    return score + row.width + terms.width[lane] -
           2 * (terms.norm[lane] * row.residual + terms.residual[lane] * row.norm);
  }

 private:
  /// Multiplies the run that starts at step `first`, and moves `line` past it.
  template <bool Add, std::size_t Rows>
  NUCLEATE_INLINE void multiply_run(const void* const* rows, std::size_t first,
                                    const std::byte*& line,
                                    Words (&products)[Rows][kVectors]) const {
    Sums sums[Rows][kVectors];
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = load<Sums>(line + i % kVectors * sizeof(Sums));
    }
    line += kLineBytes;
    const std::size_t end = sizeof(CodeTerms) + min(steps_, first + kRunSteps) * kStepCols;
    std::size_t at = sizeof(CodeTerms) + first * kStepCols;
#pragma GCC unroll 1
    do {
      NUCLEATE_UNROLL
      for (std::size_t step = 0; step < kStepsAtOnce; ++step, at += kStepCols, line += kLineBytes) {
        NUCLEATE_UNROLL
        for (std::size_t r = 0; r < Rows; ++r) {
          const auto row = splat<Words>(load<std::int32_t>(static_cast<const char*>(rows[r]) + at));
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

  const Scan<T>& scan_;
  std::size_t steps_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
