#pragma once

#include "kmedoids/most_central.hpp"

namespace nucleate {

/// `CostSession::bound_sums` for clients and sites that are spread over the ranks: each gets the
/// bounds of its own sites, over the clients of all. Under squared Euclidean and cosine distance
/// only moments travel; otherwise the sites do, a tile at a time. Every contest has a holder.
void bound_sums_across_ranks(const CostProblem& problem, std::span<const Contest> contests,
                             std::span<const CostGroup> groups);

}  // namespace nucleate
