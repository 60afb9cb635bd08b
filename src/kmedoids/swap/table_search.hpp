// Swap search for small problems, on the problem's `CostTable`. It weighs every swap for a block of
// sites at once, and eagerly makes the best.
#pragma once

#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

/// Whether `table_search` is quicker than `swap_search`. That depends on the shape alone.
bool suits_table(const CostInput& input, std::size_t rows, std::size_t slots);

MemoryNeeds table_search_needs(std::size_t rows, std::size_t slots);

/// Ends at the first place where no swap helps, unless the passes run out. For two sites or more.
Outcome table_search(const CostProblem& problem, std::vector<Index> start, std::size_t max_passes);

}  // namespace nucleate
