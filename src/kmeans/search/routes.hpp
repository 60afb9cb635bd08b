// The two ways into a search, from a job's rows to good centres for them.
#pragma once

#include <optional>

#include "backend/session.hpp"
#include "checkpoint/checkpoint.hpp"
#include "core/random.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate::search {

struct Found {
  Matrix centers;
  std::size_t passes = 0;  ///< Over all the rows, rounded up.
  bool ran_out = false;    ///< Of passes.
};

/// What a route works with.
struct Route {
  const Job& job;
  const KMeansOptions& options;
  Random random;
  const Checkpoint& checkpoint;
  Workers& workers;
};

/// The memory that neither can do without.
std::size_t least_bytes(const Job& job, const KMeansOptions& options);

/// For long rows on the host: the search does all the work, on 8-bit codes. Gives nothing if the
/// job does not suit that, or if its values are not all in range. Under a budget it may use `spare`
/// bytes for a cache.
std::optional<Found> search_codes(const Route& route, std::size_t spare);

/// For any rows: improves on the seeds, with a sample of each one's cluster.
Found improve_seeds(const Route& route, Matrix seeds, Session& session);

}  // namespace nucleate::search
