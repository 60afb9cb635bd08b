// k-medoids where comparing all pairs of rows is too slow. Swap search runs on a weighted sample of
// the rows, among candidates from each cluster; then the medoids are refined on all rows. Every
// size follows from the data's shape alone, so the result does not depend on the machine.
#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "kmedoids/cost_problem.hpp"
#include "nucleate/effort.hpp"

namespace nucleate {

/// Whether `auto` runs swap search on all rows.
bool can_afford_swap(const CostInput& input, std::size_t rows, Effort effort);

struct NarrowingPlan {
  NarrowingPlan(const CostInput& input, std::size_t rows, std::size_t medoids, Effort effort,
                std::size_t max_iter);

  /// Beyond those of the session for all rows.
  MemoryNeeds needs(const CostInput& input) const;

  std::size_t rows;
  std::size_t medoids;
  Effort effort;
  std::size_t max_iter;
  std::size_t rounds;
  std::size_t sample_size;
  std::size_t candidate_count;
  std::size_t refining_candidates;  ///< In each cluster.
};

Outcome narrowed_search(const CostProblem& problem, std::vector<Index> medoids,
                        const NarrowingPlan& plan, Random random);

}  // namespace nucleate
