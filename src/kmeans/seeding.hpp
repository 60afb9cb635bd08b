// Starting centres. Rows without weight are never chosen. If too few rows remain to choose from,
// the first seed repeats, which leaves those clusters empty.
#pragma once

#include "backend/session.hpp"
#include "core/random.hpp"

namespace nucleate {

/// Different rows, drawn in proportion to their weights.
Matrix seed_randomly(const Job& job, Random random, Workers& workers);

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007): each seed is the best of a few rows drawn in
/// proportion to their weighted squared distance from the seeds so far.
///
/// One round draws the candidates for many seeds, from all rows, and rejection restores the exact
/// distribution of the draws. Which candidate is best is only estimated: on a sample, as of the
/// start of the round.
Matrix seed_kmeans_plus_plus(const Job& job, Random random, Session& session, Workers& workers);

}  // namespace nucleate
