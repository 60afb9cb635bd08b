// Starting medoids: always `count` different rows.
#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "kmedoids/cost_problem.hpp"

namespace nucleate {

/// Adds the lowest rows that are left, for when the loss can fall no further.
std::vector<Index> filled_up(std::vector<Index> medoids, std::size_t count);

/// In proportion to the weights.
std::vector<Index> random_medoids(const CostProblem& problem, std::size_t count, Random random);

/// k-medoids++: in proportion to the weighted cost at the medoids so far.
std::vector<Index> spread_medoids(const CostProblem& problem, std::size_t count, bool greedy,
                                  Random random);

/// BUILD (Kaufman and Rousseeuw, 1990). Ties go to the lowest row.
std::vector<Index> built_medoids(const CostProblem& problem, std::size_t count);

/// Rejects sites that are repeated or out of range. `name` is what the message calls the list.
std::vector<Index> checked_sites(std::span<const std::size_t> sites, std::size_t site_count,
                                 std::string_view name);

}  // namespace nucleate
