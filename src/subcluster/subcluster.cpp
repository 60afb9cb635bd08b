#include "nucleate/subcluster.hpp"

#include <algorithm>
#include <utility>

#include "backend/gpu_memory.hpp"
#include "core/labels.hpp"
#include "core/settings.hpp"
#include "core/validation.hpp"
#include "distributed/share.hpp"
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
  const std::size_t fewest = std::min<std::size_t>(6 * clusters + 6, cols > 8 ? 32 : 128);
  return std::max(std::min(8 * met, 2 * clusters), fewest);
}

KMeansResult fit_local_centers(Compressed local, const KMeansOptions& options, const Peers& peers,
                               const Checkpoint& checkpoint, Workers& workers) {
  const std::size_t bytes = bytes_of(local);
  const Weights weights(std::move(local.weights), peers);
  const Job job{.points = local.points,
                .weights = weights,
                .purpose = Purpose::fit,
                .n_clusters = options.n_clusters,
                .center_type = local.points.type(),
                .max_memory = options.execution.max_memory,
                .held_bytes = bytes,
                .is_derived = true,
                .peers = peers.holding(local.points.rows())};
  return best_of_restarts(job, options, nullptr, workers, checkpoint);
}

KMeansOptions kmeans_options(const SubclusterOptions& options, std::size_t cols) {
  return {.n_clusters = options.n_clusters,
          .n_init = options.n_init,
          .max_iter = options.max_iter,
          .tol = options.tol,
          .seed = options.seed,
          .algorithm = cols == 1 ? Algorithm::automatic : Algorithm::lloyd,
          .execution = options.execution};
}

std::string subcluster_settings(const SubclusterOptions& options) {
  const Compression& compression = options.compression;
  return setting("fit", "subcluster") + setting("scheme", to_string(compression.scheme)) +
         setting("n_subclusters", compression.n_subclusters) +
         setting("compression", compression.ratio) +
         setting("landmark_metric", to_string(compression.landmark_metric)) +
         setting("refine", options.refine) + settings_of(kmeans_options(options, 0));
}

SubclusterResult fit(MatrixView points, const SubclusterOptions& options, const Peers& peers) {
  Workers workers(options.execution);
  const std::size_t k = options.n_clusters;
  KMeansOptions kmeans = kmeans_options(options, points.cols());
  check_options(points, kmeans, peers);
  Matrix copy;
  points = plain_if_small(points, options.execution.max_memory, copy, workers);
  const Weights weights(options.weights, points.rows(), peers);
  Checkpoint checkpoint;
  if (!options.checkpoint.empty()) {
    const std::vector<std::size_t> rows = peers.one_each(points.rows());
    const std::uint64_t sharing = hash_of(rows.data(), rows.size() * sizeof(std::size_t));
    checkpoint = {options.checkpoint,
                  subcluster_settings(options) +
                      setting("ranks", peers.is_alone() ? "1" : concat(rows.size(), '#', sharing)),
                  fingerprint_of(points, weights, peers, workers), peers};
  }
  Compressed local =
      local_centers(points, weights, {options.compression, options.seed, {}, options.execution},
                    centers_per_group(k, points.cols()), workers, peers);
  SubclusterResult result{{}, peers.sum(local.n_subclusters), peers.sum(local.points.rows())};
  KMeansResult& clusters = result;

  const Job all_rows{.points = points,
                     .weights = weights,
                     .purpose = Purpose::fit,
                     .n_clusters = k,
                     .center_type = points.type(),
                     .max_memory = options.execution.max_memory,
                     .is_derived = true,
                     .peers = peers};
  if (result.n_points >= k) {
    clusters =
        fit_local_centers(std::move(local), kmeans, peers, checkpoint.within("local"), workers);
    if (!options.refine) {
      label_rows(all_rows, options.execution.device, workers, clusters);
      if (!std::ranges::contains(clusters.sizes, 0)) return result;
    }
    kmeans.initial_centers = clusters.centers;
    clusters.labels = {};
  }
  clusters = best_of_restarts(all_rows, kmeans, nullptr, workers, checkpoint.within("all"));
  return result;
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
  return across_ranks(points, options, subcluster_settings, fit);
}

}  // namespace nucleate
