// Settles near-ties, a warp to a row. Every lane holds the same decisions, so the warp never parts.
#pragma once

#include "backend/cuda/module/scores.hpp"

namespace nucleate::cuda {

/// A centre, and an interval around its squared distance in the frame's units.
struct Entrant {
  std::int32_t center;
  double low;
  double high;
  double exact = -1;  ///< In the data's own units, once it is known.
};

/// Finds a row's nearest among the centres that it is offered.
class Contest {
 public:
  __device__ Contest(const Ballot& k, std::size_t row, unsigned lane, std::int32_t first)
      : k_(k), row_(row), lane_(lane), leader_(refined(first)) {}

  __device__ const Entrant& leader() const { return leader_; }
  /// A lower bound for all who have lost.
  __device__ double losers() const { return losers_; }

  __device__ void offer(std::int32_t center) {
    Entrant other = refined(center);
    bool wins = other.high < leader_.low;
    if (!wins && other.low <= leader_.high) {
      measure(leader_);
      measure(other);
      wins =
          other.exact < leader_.exact || (other.exact == leader_.exact && center < leader_.center);
    }
    losers_ = std::min(losers_, wins ? leader_.low : other.low);
    if (wins) leader_ = other;
  }

 private:
  /// By direct differences in floats.
  __device__ Entrant refined(std::int32_t center) const {
    const double unit = k_.products.unit;
    const std::size_t cols = k_.rows.cols;
    const float own =
        with_pair(k_.rows, row_, k_.centers, center, [&](const auto* x, const auto* c) {
          using Wider = decltype(*x + *c);
          const auto scale = static_cast<Wider>(unit);
          float squares = 0;
          NUCLEATE_OVERLAP_LOADS
          for (std::size_t col = lane_; col < cols; col += kWarp) {
            const auto difference = static_cast<float>(x[col] * scale - c[col] * scale);
            squares += difference * difference;
          }
          return squares;
        });
    const double sum = sum_of_lanes(own);
    const std::size_t depth = cols / kWarp + 16;
    const double error = static_cast<double>(depth) * 0x1p-23;
    return {center, std::max(std::min(sum, 1e37) * (1 - error) - kTiny, 0.0),
            sum * (1 + error) + kTiny};
  }

  __device__ void measure(Entrant& entrant) const {
    if (entrant.exact < 0)
      entrant.exact = distance_by_warp(k_.rows, row_, k_.centers, entrant.center, lane_);
  }

  const Ballot& k_;
  std::size_t row_;
  unsigned lane_;
  Entrant leader_;
  double losers_ = kInfinity;
};

}  // namespace nucleate::cuda
