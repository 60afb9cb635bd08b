// What each effort spends. Work is counted, never timed, so a result depends on the data and the
// seed alone.
#pragma once

#include <cstddef>

#include "nucleate/effort.hpp"

namespace nucleate::search {

struct Budget {
  /// The most rows a cluster that a search on codes sees; 0 for all.
  std::size_t coded_rows;
  /// The same for a search from seeds.
  std::size_t sampled_rows;
  /// The cells that a row meets in a search on codes.
  std::size_t probes;
  /// The rounds over which a descent cools, before its last stage and in it.
  std::size_t early_rounds;
  std::size_t last_rounds;
  /// After each full sweep, this many passes' worth of sweeps over the rows nearest to moving.
  double near_passes;
  /// A descent ends when a round gains less than this share of the loss, or of what the clusters
  /// explain if that is less.
  double least_gain;
  /// For trials, in passes over all the rows.
  double trial_passes;
};

constexpr Budget budget_for(Effort effort) {
  if (effort == Effort::low) return {176, 32, 2, 2, 1, 0.3, 1e-1, 0};
  if (effort == Effort::medium) return {0, 96, 6, 6, 4, 0.6, 5e-4, 4};
  return {0, 512, 12, 12, 16, 0.9, 5e-5, 30};
}

/// At medium effort, up to this many rows that show no groups get a brief search. Its first sweeps
/// already end well below Lloyd's loss, and the rest would take several times as long as Lloyd
/// does.
inline constexpr std::size_t kMostRowsToBeBrief = 4096;
inline constexpr Budget kBriefBudget{0, 96, 6, 1, 1, 0.6, 2e-2, 0};

/// At high effort, up to this many rows get the tens of thousands of trials that finding the very
/// optimum takes. More rows would make each too dear.
inline constexpr std::size_t kMostRowsToWander = 4096;
inline constexpr std::size_t kMostColsToWander = 64;

constexpr bool wanders(Effort effort, std::size_t rows, std::size_t cols) {
  return effort == Effort::high && rows <= kMostRowsToWander && cols <= kMostColsToWander;
}

}  // namespace nucleate::search
