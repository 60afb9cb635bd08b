#include "kmeans/restarts.hpp"

#include <utility>

#include "core/labels.hpp"
#include "core/validation.hpp"
#include "kmeans/line/optimum.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/seeding.hpp"

namespace nucleate {
namespace {

/// With one cluster, any start leads to the optimum.
bool starts_at_optimum(const Job& job, const KMeansOptions& options) {
  return options.algorithm == Algorithm::automatic && job.points.cols() == 1 && job.n_clusters > 1;
}

std::size_t run_count(const Job& job, const KMeansOptions& options) {
  if (options.initial_centers || starts_at_optimum(job, options)) return 1;
  if (options.n_init != 0) return options.n_init;
  return options.init == Init::random ? 10 : 1;
}

Matrix starting_centers(const Job& job, const KMeansOptions& options, Random random,
                        Session& session, Workers& workers) {
  if (options.initial_centers) {
    Matrix centers(job.center_type, *options.initial_centers);
    check_not_too_large(centers, magnitudes_of(centers), "the initial centres");
    return centers;
  }
  if (starts_at_optimum(job, options)) return optimal_centers_on_line(job, workers);
  if (options.init == Init::random) return seed_randomly(job, random, session, workers);
  return seed_kmeans_plus_plus(job, /*greedy=*/true, random, session, workers);
}

}  // namespace

KMeansResult best_of_restarts(const Job& job, const KMeansOptions& options, Session& session,
                              Workers& workers) {
  Lloyd lloyd(job, options, session, workers);
  KMeansResult best;
  for (std::size_t run = 0; run < run_count(job, options); ++run) {
    const Random random = Random(options.seed).fork(run);
    KMeansResult result = lloyd.run(starting_centers(job, options, random, session, workers));
    if (run == 0 || result.inertia < best.inertia) best = std::move(result);
  }
  best.sizes = sizes_of(best.labels, job.n_clusters);
  best.device = session.device();
  return best;
}

}  // namespace nucleate
