#include "nucleate/kmeans.hpp"

#include "backend/gpu_memory.hpp"
#include "backend/session.hpp"
#include "kmeans/options.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {

KMeansResult kmeans(MatrixView points, const KMeansOptions& options) {
  Workers workers(options.execution);
  check_options(points, options);
  const OnHost readable(points, device_named(options.execution.device, points));
  points = readable;
  const Weights weights(options.weights, points.rows());
  const Job job{.points = points,
                .weights = weights,
                .purpose = Purpose::fit,
                .n_clusters = options.n_clusters,
                .center_type = points.type(),
                .max_memory = options.execution.max_memory};
  const auto session = open_session(job, options.execution.device, workers);
  return best_of_restarts(job, options, *session, workers);
}

}  // namespace nucleate
