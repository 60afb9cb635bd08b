// The partition of a line with the least loss plus a price for each cluster, in about n log n
// steps.
//
// Dynamic programming over prefixes, in stages. With the totals known up to a frontier, a prefix
// beyond it whose total is within one price of the frontier's cannot gain from a cut beyond it. All
// such prefixes are solved together by halving, as their best cuts never move left.
#pragma once

#include <cstddef>

#include "core/buffer.hpp"
#include "core/workers.hpp"
#include "kmeans/line/line.hpp"

namespace nucleate {

class PricedCuts {
 public:
  static constexpr std::size_t kBytesPerSpot = 40;

  PricedCuts(Line line, Workers& workers);

  Partition solve(double price);

 private:
  /// The spots between the frontier and a cut or an end.
  struct Side {
    double total;  ///< Their loss; for a cut, plus the total before it.
    double mean;
    double lightness;
  };
  struct Span {
    std::size_t first;
    std::size_t last;
  };

  /// Returns the next frontier.
  std::size_t advance(std::size_t frontier, double price);
  /// Returns the last of `ends` that is settled, or the one before them.
  std::size_t settle(Span ends, Span cuts, std::size_t frontier, double price);
  void count_steps(std::size_t steps) {
    if ((steps_ += steps) < 4'000'000) return;
    steps_ = 0;
    workers_.poll();
  }

  Line line_;
  Workers& workers_;
  Buffer<double> totals_;
  Buffer<std::size_t> last_cuts_;
  Buffer<Side> sides_;  ///< From the stage's first cut on.
  std::size_t first_cut_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace nucleate
