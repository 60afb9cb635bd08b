#include "nucleate/subcluster.hpp"

#include <algorithm>
#include <utility>

#include "backend/gpu_memory.hpp"
#include "core/labels.hpp"
#include "core/validation.hpp"
#include "kmeans/options.hpp"
#include "kmeans/restarts.hpp"
#include "subcluster/local_centers.hpp"

namespace nucleate {
namespace {

/// A group is a thin slab, which meets about k^(1 - 1/d) of the clusters. With fewer centres than a
/// few for each of those, its local centres would mix rows of different clusters.
std::size_t centers_per_group(std::size_t clusters, std::size_t cols) {
  const auto fits = [&](std::size_t side) {
    std::size_t volume = 1;
    for (std::size_t col = 0; col < cols && volume <= clusters; ++col) volume *= side;
    return volume <= clusters;
  };
  std::size_t side = 1;
  while (cols > 1 && fits(side + 1)) ++side;
  const std::size_t met = cols == 1 ? 1 : clusters / side;
  return std::max<std::size_t>(std::min(8 * met, 2 * clusters), 128);
}

KMeansResult fit_local_centers(Compressed local, const KMeansOptions& options, Workers& workers) {
  const std::size_t bytes = bytes_of(local);
  const Weights weights(std::move(local.weights));
  return best_of_restarts({.points = local.points,
                           .weights = weights,
                           .purpose = Purpose::fit,
                           .n_clusters = options.n_clusters,
                           .center_type = local.points.type(),
                           .max_memory = options.execution.max_memory,
                           .held_bytes = bytes,
                           .is_derived = true},
                          options, nullptr, workers);
}

}  // namespace

Compressed compress(MatrixView points, const CompressOptions& options) {
  if (points.gpu()) return call_with_host_copy(compress, points, options);
  Workers workers(options.execution);
  check_shape(points, kPointsName);
  constexpr std::size_t kUsualCenters = 1024;  // Enough to tell some hundreds of clusters apart.
  return local_centers(points, Weights(options.weights, points.rows()), options, kUsualCenters,
                       workers);
}

SubclusterResult subcluster(MatrixView points, const SubclusterOptions& options) {
  if (points.gpu()) return call_with_host_copy(subcluster, points, options);
  Workers workers(options.execution);
  const std::size_t k = options.n_clusters;
  KMeansOptions kmeans{.n_clusters = k,
                       .n_init = options.n_init,
                       .max_iter = options.max_iter,
                       .tol = options.tol,
                       .seed = options.seed,
                       .algorithm = points.cols() == 1 ? Algorithm::automatic : Algorithm::lloyd,
                       .execution = options.execution};
  check_options(points, kmeans);
  const Weights weights(options.weights, points.rows());
  Compressed local =
      local_centers(points, weights, {options.compression, options.seed, {}, options.execution},
                    centers_per_group(k, points.cols()), workers);
  SubclusterResult result{{}, local.n_subclusters, local.points.rows()};
  KMeansResult& clusters = result;

  const Job all_rows{.points = points,
                     .weights = weights,
                     .purpose = Purpose::fit,
                     .n_clusters = k,
                     .center_type = points.type(),
                     .max_memory = options.execution.max_memory,
                     .is_derived = true};
  if (result.n_points >= k) {
    clusters = fit_local_centers(std::move(local), kmeans, workers);
    if (!options.refine) {
      label_rows(all_rows, options.execution.device, workers, clusters);
      if (std::ranges::count(clusters.sizes, 0) == 0) return result;
    }
    kmeans.initial_centers = clusters.centers;
    clusters.labels = {};
  }
  clusters = best_of_restarts(all_rows, kmeans, nullptr, workers);
  return result;
}

}  // namespace nucleate
