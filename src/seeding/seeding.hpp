// Choosing rows to start from, for k-means and k-medoids alike. Rows without weight are never
// chosen, so fewer may come back than were asked for.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/session.hpp"
#include "core/random.hpp"

namespace nucleate {

using Rows = std::vector<std::size_t>;

/// Different rows, drawn in proportion to their weights. `rows` counts this rank's.
Rows draw_by_weight(const Weights& weights, std::size_t rows, std::size_t count, Random random,
                    Workers& workers, const Peers& peers = {});

/// Rows under some distance. The operations are those of `Session`, by row.
class SeedSpace {
 public:
  virtual ~SeedSpace() = default;

  virtual void add_seeds(const Rows& seeds) = 0;
  virtual const SeedDistances& distances() const = 0;
  /// The rows that the next two are asked about.
  virtual void set_candidates(const Rows& rows) = 0;
  virtual std::vector<std::uint64_t> gains(std::span<const SampledRow> sample) = 0;
  /// By their places: the least of a candidate's own distance and those to some others.
  virtual double nearest(std::span<const Draw> draws, std::size_t place,
                         std::span<const std::size_t> others) const = 0;
};

struct SeedingPlan {
  const Weights& weights;
  std::size_t own_rows;
  std::size_t seeds;
  /// Whether each seed is the best of a few draws, and not the first.
  bool greedy;
  Peers peers = {};
  std::size_t most_candidates = kMaxSeedBatch;

  std::size_t rows() const { return peers.all_rows(own_rows); }
};

/// k-means++ (Arthur and Vassilvitskii, 2007): rows are drawn in proportion to their weighted
/// distance from the seeds so far.
///
/// One round draws the candidates for many seeds, from all rows, and rejection restores the exact
/// distribution of the draws. Which candidate is best is only estimated: on a sample, as of the
/// start of the round.
Rows draw_by_distance(const SeedingPlan& plan, SeedSpace& space, Random random, Workers& workers);

}  // namespace nucleate
