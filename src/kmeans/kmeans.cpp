#include "nucleate/kmeans.hpp"

#include <cmath>

#include "backend/session.hpp"
#include "core/errors.hpp"
#include "core/validation.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {
namespace {

void check_options(MatrixView points, const KMeansOptions& options) {
  const std::size_t k = options.n_clusters;
  check_cluster_count(k, points.rows());
  if (options.max_iter == 0) reject("max_iter must be at least 1, not 0");
  if (!(options.tol >= 0) || std::isinf(options.tol)) {
    reject("tol must be finite and not negative, not ", options.tol);
  }
  if (const auto& centers = options.initial_centers) {
    if (centers->rows() != k || centers->cols() != points.cols()) {
      reject("the shape of the initial centres is ", centers->rows(), " x ", centers->cols(),
             ", but there are ", k, " clusters and ", points.cols(), " columns");
    }
    check_shape(*centers, "the initial centres");
  }
}

}  // namespace

KMeansResult kmeans(MatrixView points, const KMeansOptions& options) {
  Workers workers(options.execution);
  check_shape(points, kPointsName);
  check_options(points, options);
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
