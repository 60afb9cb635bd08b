#include "kmeans/options.hpp"

#include <cmath>

#include "backend/device.hpp"
#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/settings.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

void check_size_limits(std::size_t rows, const KMeansOptions& options) {
  const std::size_t k = options.n_clusters;
  if (options.size_min > rows / k) {
    reject("size_min cannot be met: ", k, " clusters x ", options.size_min, " is more than the ",
           rows, " rows; it can be at most ", rows / k);
  }
  if (options.size_max != 0 && options.size_max < ceil_div(rows, k)) {
    reject("size_max cannot be met: ", k, " clusters x ", options.size_max, " = ",
           k * options.size_max, " is fewer than the ", rows, " rows; it must be at least ",
           ceil_div(rows, k));
  }
  if (has_size_limits(options) && rows > kMaxRowsWithSizeLimits) {
    reject("there are ", rows, " rows; with size limits there can be ", kMaxRowsWithSizeLimits);
  }
}

}  // namespace

void check_options(MatrixView points, const KMeansOptions& options, const Peers& peers) {
  check_shape(points, kPointsName, peers);
  const std::size_t k = options.n_clusters;
  check_cluster_count(k, peers.all_rows(points.rows()));
  if (options.max_iter == 0) reject("max_iter must be at least 1, not 0");
  if (!(options.tol >= 0) || std::isinf(options.tol)) {
    reject("tol must be finite and not negative, not ", options.tol);
  }
  if (has_size_limits(options) && (is_sparse(points) || !peers.is_alone())) {
    reject("size limits need dense rows in one process");
  }
  check_size_limits(points.rows(), options);
  if (const auto& centers = options.initial_centers) {
    if (centers->rows() != k || centers->cols() != points.cols()) {
      reject("the shape of the initial centres is ", centers->rows(), " x ", centers->cols(),
             ", but there are ", k, " clusters and ", points.cols(), " columns");
    }
    check_shape(*centers, "the initial centres");
  }
}

std::string settings_of(const KMeansOptions& options) {
  std::string init(to_string(options.init));
  if (const auto& centers = options.initial_centers) {
    check_shape(*centers, "the initial centres");
    const Matrix values(ElementType::float64, *centers);
    init = concat("centres#", hash_of(values.data(), values.doubles().size_bytes()));
  }
  return setting("fit", "kmeans") + setting("n_clusters", options.n_clusters) +
         setting("init", init) + setting("n_init", options.n_init) +
         setting("max_iter", options.max_iter) + setting("tol", options.tol) +
         setting("seed", options.seed) + setting("algorithm", to_string(options.algorithm)) +
         setting("effort", to_string(options.effort)) +
         setting("metric", to_string(options.metric)) +
         setting("empty_clusters", to_string(options.empty_clusters)) +
         setting("size_min", options.size_min) + setting("size_max", options.size_max) +
         setting("device",
                 device_named(options.execution.device).is_accelerator() ? "accelerator" : "cpu");
}

}  // namespace nucleate
