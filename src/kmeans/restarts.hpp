#pragma once

#include "backend/session.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

/// Seeds and runs k-means as often as the options ask, and returns the run of the lowest loss.
KMeansResult best_of_restarts(const Job& job, const KMeansOptions& options, Session& session,
                              Workers& workers);

}  // namespace nucleate
