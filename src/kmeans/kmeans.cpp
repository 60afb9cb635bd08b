#include "nucleate/kmeans.hpp"

#include "kmeans/problem.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {

KMeansResult kmeans(MatrixView points, const KMeansOptions& given) {
  Workers workers(given.execution);
  KMeansOptions options = given;
  options.execution = following(points, given.execution);
  const Problem problem(points, options, /*may_stay=*/true, workers);
  KMeansResult result = best_of_restarts(problem.job(), options, nullptr, workers);
  problem.translate(result);
  return result;
}

}  // namespace nucleate
