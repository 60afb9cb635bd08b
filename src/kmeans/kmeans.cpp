#include "nucleate/kmeans.hpp"

#include "core/settings.hpp"
#include "distributed/share.hpp"
#include "kmeans/options.hpp"
#include "kmeans/problem.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {

namespace {

KMeansResult fit(MatrixView points, const KMeansOptions& options, const Peers& peers) {
  Workers workers(options.execution);
  const Problem problem(points, options, /*may_stay=*/true, workers, peers);
  Checkpoint checkpoint;
  if (!options.checkpoint.empty()) {
    // Alone, the default algorithm takes another route.
    const bool is_spread =
        !peers.is_alone() && options.algorithm == Algorithm::automatic && !options.initial_centers;
    checkpoint = {options.checkpoint, settings_of(options) + setting("spread", is_spread),
                  fingerprint_of(points, problem.given_weights(), peers, workers), peers};
  }
  KMeansResult result = best_of_restarts(problem.job(), options, nullptr, workers, checkpoint);
  problem.translate(result);
  return result;
}

}  // namespace

KMeansResult kmeans(MatrixView points, const KMeansOptions& options) {
  KMeansOptions own = options;
  own.execution = following(points, options.execution);
  return across_ranks(points, own, settings_of, fit);
}

}  // namespace nucleate
