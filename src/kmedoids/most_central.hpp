#pragma once

#include <span>
#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

/// Sites that compete to serve some clients. There is at least one.
struct Contest {
  Indices clients;
  Indices sites;
};

/// Each contest's site with the least exact, weighted sum of costs; of equals, the first listed.
std::vector<Index> most_central(const CostProblem& problem, std::span<const Contest> contests);

/// The exact, weighted sum of costs.
double sum_of_costs(const CostProblem& problem, Indices clients, Index site);

}  // namespace nucleate
