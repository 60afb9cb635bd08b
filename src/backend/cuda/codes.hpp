// Rows as 8-bit codes on the card, and their products.
#pragma once

#include <cstddef>

#include "backend/cuda/card.hpp"
#include "backend/frame.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cuda {

/// Beyond this, a sum of products of codes could overflow 32 bits.
inline constexpr std::size_t kMaxCodedCols = std::size_t{1} << 17;
/// Rejects rows that the kernels cannot number or encode.
void check_fits_kernels(std::size_t rows, std::size_t cols);

/// A frame, with its origin on the card.
class CodeFrame {
 public:
  CodeFrame() = default;
  CodeFrame(Card& card, const HostFrame& frame)
      : origin_(card.copy_of<double>(frame.origin)), unit_(frame.unit) {}

  Frame frame() const { return {origin_.data(), unit_}; }

 private:
  Array<double> origin_;
  double unit_ = 1;
};

/// Room for the codes of some rows, padded for a product.
class Codes {
 public:
  static std::size_t bytes_per_row(std::size_t cols) {
    return round_up(cols, kProductPadding) + sizeof(CodeInfo);
  }

  Codes() = default;
  Codes(Card& card, std::size_t rows, std::size_t cols);

  std::size_t depth() const { return depth_; }
  const std::int8_t* codes() const { return codes_.data(); }
  const CodeInfo* infos() const { return infos_.data(); }

  void encode(Card& card, Rows rows, Picks picks, std::size_t count, Frame frame,
              const double* factors = nullptr);
  /// The codes alone.
  void gather(Card& card, const Codes& from, Picks picks, std::size_t count);

  /// Multiplies `count` of these from `first` on with the first of `targets`. `out` needs both
  /// counts padded.
  void multiply(Card& card, std::size_t first, std::size_t count, const Codes& targets,
                std::size_t target_count, std::int32_t* out) const;

 private:
  std::size_t depth_ = 0;
  Array<std::int8_t> codes_;
  Array<CodeInfo> infos_;
};

}  // namespace nucleate::cuda
