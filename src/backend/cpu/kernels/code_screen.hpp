// Scores by the matrix form |x|^2 + |c|^2 - 2 x.c, with the product taken on 8-bit codes and its
// error bound subtracted. float_screen.hpp says what a screen is.
//
// A panel holds sixteen centres' terms, then the lines of a `CodeProduct`.
#pragma once

#include "backend/cpu/kernels/code_product.hpp"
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

template <class Dot>
CodeSizes code_sizes(std::size_t cols) {
  const CodeProduct<Dot, 0> product{round_up(cols, kLanes<Floats>) / kStepCols};
  return {.row_bytes = sizeof(CodeTerms) + round_up(cols, kLanes<Floats>),
          .panel_bytes = sizeof(PanelTerms) + product.bytes()};
}

template <class Dot, class T>
class CodeScreen {
  using Product = CodeProduct<Dot, sizeof(CodeTerms)>;
  using Words = Product::Words;
  static constexpr std::size_t kVectors = Product::kVectors;

 public:
  using Scores = Vec<float, kLanes<Words>>;
  static constexpr bool kRefined = false;
  static constexpr std::size_t kTileRows = kAccumulators / kVectors;

  explicit CodeScreen(const Scan<T>& scan)
      : scan_(scan), product_{round_up(scan.space.cols, kLanes<Floats>) / kStepCols} {}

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
      product_.copy_to_lane(record, lines, lane, offset);
    }
    product_.write_starts(lines);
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
    product_.multiply(rows, panel + sizeof(PanelTerms), products);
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
  const Scan<T>& scan_;
  Product product_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
