#include "kmeans/options.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "core/validation.hpp"

namespace nucleate {

void check_options(MatrixView points, const KMeansOptions& options) {
  check_shape(points, kPointsName);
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

}  // namespace nucleate
