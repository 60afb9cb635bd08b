// Starting centres. Rows without weight are never chosen. If too few rows remain to choose from,
// the first seed repeats, which leaves those clusters empty.
#pragma once

#include "backend/session.hpp"
#include "core/random.hpp"

namespace nucleate {

/// Different rows, drawn in proportion to their weights.
Matrix seed_randomly(const Job& job, Random random, Session& session, Workers& workers);

/// k-means++, by squared distances. `greedy` is as in `SeedingPlan`.
Matrix seed_kmeans_plus_plus(const Job& job, bool greedy, Random random, Session& session,
                             Workers& workers);

/// The same as rows, of which there are fewer if the distinct ones run out.
std::vector<std::size_t> draw_kmeans_plus_plus(const Job& job, bool greedy, Random random,
                                               Session& session, Workers& workers);

}  // namespace nucleate
