#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "kmedoids/cost_problem.hpp"
#include "nucleate/effort.hpp"

namespace nucleate {

struct SwapPlan {
  /// The sites that may open, including those of the start. None means all.
  Indices candidates = {};
  /// How many sites at the front of the start stay open.
  std::size_t fixed = 0;
  Effort effort = Effort::medium;
  std::size_t max_passes = 300;
  /// With infinite costs: more than any solution costs that serves all clients.
  double cost_of_no_service = 0;
};

/// How long an anneal medium effort makes; 0 for none.
std::size_t glance_size(std::size_t sites, std::size_t slots);

MemoryNeeds swap_search_needs(std::size_t clients, std::size_t sites, std::size_t slots);

/// Ends where no single swap helps, unless the passes run out, and never above the start's loss.
Outcome swap_search(const CostProblem& problem, std::vector<Index> start, const SwapPlan& plan,
                    Random random);

/// No choice of as many sites, with the plan's fixed ones, costs less. A client that is not served
/// counts as `cost_of_no_service`.
double bound_loss(const CostProblem& problem, const std::vector<Index>& sites,
                  const SwapPlan& plan);

}  // namespace nucleate
