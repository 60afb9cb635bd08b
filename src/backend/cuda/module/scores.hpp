// Bounds on squared distances from the products of codes, in the frame's units. docs/screening.md
// derives them.
#pragma once

#include "backend/cuda/module/warp.hpp"

namespace nucleate::cuda {

/// Covers underflow.
inline constexpr float kTiny = 1e-30F;

/// One row's scores: its lower bounds.
class Scores {
 public:
  Scores() = default;
  __device__ explicit Scores(const CodeInfo& row)
      : scale_(-2 * row.scale),
        squares_(row.squares * (1 - kRounding) - kTiny),
        residual_(2 * row.residual),
        reach_(2 * (row.norm + row.residual)) {}

  /// Negative if nothing is known, but never NaN.
  __device__ float low(std::int32_t product, const CodeInfo& target) const {
    float sum = std::fma(target.squares, 1 - kRounding, squares_);
    sum = std::fma(-residual_, target.norm, sum);
    sum = std::fma(-reach_, target.residual, sum);
    return std::fma(static_cast<float>(product) * target.scale, scale_, sum);
  }

  /// The upper bound that goes with a score that was read from a key.
  __device__ float high(float low, const CodeInfo& target) const {
    const float error = residual_ * target.norm + reach_ * target.residual +
                        (squares_ + target.squares) * kRounding + kTiny;
    return (low + 2 * error) * (1 + 0x1p-14F);
  }

 private:
  static constexpr float kRounding = 0x1p-18F;

  float scale_;
  float squares_;
  float residual_;
  float reach_;
};

/// From products that were stored. Not negative.
__device__ inline float stored_low(const Products& products, const Scores& scores, std::size_t item,
                                   std::size_t place) {
  const std::int32_t product = products.values[item * products.stride + place];
  return std::fmax(scores.low(product, products.target_infos[place]), 0.0F);
}

/// As integers, keys are ordered as their scores are, and negative scores come first.
inline constexpr std::int32_t kVacantKey = 0x7f800000;

__device__ inline std::int32_t key_of(float low, unsigned number) {
  return static_cast<std::int32_t>((__float_as_uint(low) & ~0xffU) | number);
}

/// Not negative, and infinite for a vacant place.
__device__ inline float low_of(std::int32_t key) {
  return __int_as_float(std::max(key & ~0xff, 0));
}

/// The place among the targets, for a key on one of a row's podiums.
__device__ inline std::size_t place_of(const Shortlists& lists, unsigned podium, std::int32_t key) {
  const unsigned in_segment =
      (key & 0xfe) * Podium::kPerSegment + podium % Podium::kPerSegment * 2 + (key & 1);
  return podium / Podium::kPerSegment * lists.segment_size + in_segment;
}

}  // namespace nucleate::cuda
