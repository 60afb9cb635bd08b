// Alternating k-medoids, with the stop rules of Vasilyev, Gruzdeva, Boyarkin and Ushakov,
// "NPU-accelerated k-means and k-medoids clustering algorithms" (2025).
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "checkpoint/checkpoint.hpp"
#include "kmedoids/cost_problem.hpp"

namespace nucleate {

struct AlternatePlan {
  std::size_t max_iter;
  /// Only this many of a cluster's members, the nearest to its medoid, may replace it.
  std::size_t most_candidates = std::numeric_limits<std::size_t>::max();
  Checkpoint checkpoint = {};
};

MemoryNeeds alternate_needs(std::size_t rows, std::size_t medoids);

/// A tie keeps the medoid, or else goes to the lowest row.
Outcome alternate(const CostProblem& problem, std::vector<Index> medoids,
                  const AlternatePlan& plan);
/// Goes on from the plan's checkpoint, if that has an iteration.
std::optional<Outcome> resume_alternation(const CostProblem& problem, const AlternatePlan& plan);

}  // namespace nucleate
