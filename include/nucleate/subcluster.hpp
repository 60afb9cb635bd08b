// Landmark subclustering (Sastry and Netti, "A parallel sampling based clustering"): group the rows
// by landmarks, replace each group by its own k-means centres, and cluster those.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "nucleate/kmeans.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

/// How rows are grouped, once each column is scaled to [0, 1].
enum class Scheme {
  unequal,  ///< By the nearest of the landmarks that are spaced evenly along the diagonal.
  equal,    ///< Into groups of one size, in order of distance from the lowest corner.
};

std::string_view to_string(Scheme scheme);
// These reject an unknown name, listing the known ones.
Scheme scheme_named(std::string_view name);
Metric landmark_metric_named(std::string_view name);

struct Compression {
  Scheme scheme = Scheme::unequal;
  /// Groups. 0 chooses a number that keeps each one small, and divides those that are still large.
  std::size_t n_subclusters = 0;
  /// Rows for each local centre: at least 1. Each group's count is rounded up.
  double ratio = 5;
  /// `euclidean` or `manhattan`.
  Metric landmark_metric = Metric::euclidean;
};

struct CompressOptions {
  Compression compression = {};
  std::uint64_t seed = 0;
  /// One per row, or none. Rows without weight take no part.
  std::span<const double> weights = {};
  Execution execution = {};
};

struct Compressed {
  Matrix points;                  ///< The local centres, in the units and the type of the input.
  std::vector<double> weights;    ///< Of the rows that each stands for.
  std::size_t n_subclusters = 0;  ///< Groups that had rows.
};

Compressed compress(MatrixView points, const CompressOptions& options = {});

struct SubclusterOptions {
  std::size_t n_clusters = 8;
  Compression compression = {};
  /// Whether to finish with Lloyd's iterations on all rows. That also happens if a cluster would
  /// otherwise be empty.
  bool refine = false;
  // As in `KMeansOptions`, for the k-means on the local centres. The last two also end refinement.
  std::size_t n_init = 0;
  std::size_t max_iter = 300;
  double tol = 1e-4;
  std::uint64_t seed = 0;
  std::span<const double> weights = {};
  Execution execution = {};
  /// The ranks that share the fit, if any. Each groups its own rows, into `n_subclusters` groups.
  const Communicator* communicator = nullptr;
  /// As in `KMeansOptions`. The local centres are not kept, and are found again.
  std::string checkpoint = {};
};

/// Labels, sizes and inertia cover all rows. Iterations and the stop reason are the last k-means's.
struct SubclusterResult : KMeansResult {
  std::size_t n_subclusters = 0;  ///< Groups that had rows.
  /// Local centres. If they are fewer than the clusters, k-means runs on the rows themselves.
  std::size_t n_points = 0;
};

SubclusterResult subcluster(MatrixView points, const SubclusterOptions& options = {});

}  // namespace nucleate
