// Lloyd's two steps under limits on the clusters' sizes (Bradley, Bennett and Demiriz, 2000), with
// the assignment done by an auction among each row's few best centres.
#pragma once

#include "backend/session.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate::sizes {

std::size_t least_bytes(const Job& job);

/// Takes a fit of rows on the host, and goes on from it if it breaks the limits.
void enforce_limits(const Job& job, const KMeansOptions& options, Workers& workers,
                    KMeansResult& result);

}  // namespace nucleate::sizes
