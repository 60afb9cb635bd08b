#pragma once

#include <span>
#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

/// Sites that compete to serve some clients. Each rank lists its own, in rising order but for the
/// holder, which comes first. Some rank has at least one.
struct Contest {
  Indices clients;
  Indices sites;
  Index holder = kNoSite;  ///< By its number among all rows.
};

/// Each contest's row with the least exact, weighted sum of costs. A tie goes to the holder, or
/// else to the lowest row.
std::vector<Index> most_central(const CostProblem& problem, std::span<const Contest> contests);

/// The exact, weighted sum of costs.
ExactSum sum_of_costs(const CostProblem& problem, Indices clients, Index site);

}  // namespace nucleate
