#include "nucleate/kmeans.hpp"

#include "kmeans/problem.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {

KMeansResult kmeans(MatrixView points, const KMeansOptions& options) {
  Workers workers(options.execution);
  KMeansOptions own = options;
  own.execution = following(points, options.execution);
  const Problem problem(points, own, /*may_stay=*/true, workers);
  KMeansResult result = best_of_restarts(problem.job(), own, nullptr, workers);
  problem.translate(result);
  return result;
}

}  // namespace nucleate
