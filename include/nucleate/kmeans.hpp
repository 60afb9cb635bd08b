// k-means clustering. Names and meanings follow scikit-learn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nucleate/communicator.hpp"
#include "nucleate/effort.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/metric.hpp"
#include "nucleate/stop_reason.hpp"

namespace nucleate {

enum class Algorithm {
  automatic,  ///< The quickest way to a low loss. From given centres it is Lloyd.
  lloyd,      ///< Exactly Lloyd's iterations.
};

enum class Init {
  kmeans_plus_plus,  ///< Greedy k-means++.
  random,            ///< Different rows, drawn in proportion to their weights.
};

enum class EmptyClusters {
  relocate,  ///< Take the row that is farthest from its centre.
  keep,      ///< Leave the centre where it is.
};

std::string_view to_string(Algorithm algorithm);
std::string_view to_string(Init init);
std::string_view to_string(EmptyClusters rule);
// These reject an unknown name, listing the known ones.
Algorithm algorithm_named(std::string_view name);
Init init_named(std::string_view name);
EmptyClusters empty_clusters_named(std::string_view name);

struct KMeansOptions {
  std::size_t n_clusters = 8;
  Init init = Init::kmeans_plus_plus;
  /// Replaces `init`. The values are rounded to the type of the points.
  std::optional<MatrixView> initial_centers = {};
  /// Runs, of which the lowest loss is kept. 0 means 10 for `Init::random` and 1 otherwise. Given
  /// centres run once.
  std::size_t n_init = 0;
  std::size_t max_iter = 300;
  /// Stop once the centres' squared moves sum to at most `tol` times the mean column variance.
  double tol = 1e-4;
  std::uint64_t seed = 0;
  Algorithm algorithm = Algorithm::automatic;
  Effort effort = Effort::medium;  ///< For `Algorithm::automatic`.
  /// Or `Metric::cosine`: then the loss is the weighted sum of 1 - cos, and centres have length 1.
  Metric metric = Metric::euclidean;
  EmptyClusters empty_clusters = EmptyClusters::relocate;
  /// Hard limits on the rows of a cluster; a `size_max` of 0 is none. Labels then keep to these,
  /// and so are not all the nearest centre.
  std::size_t size_min = 0;
  std::size_t size_max = 0;
  /// One per row, or none.
  std::span<const double> weights = {};
  Execution execution = {};
  /// The ranks that share the fit, if any. Then there can be no size limits.
  const Communicator* communicator = nullptr;
  /// A file that keeps the fit's progress. If it exists, the fit goes on from there and ends in the
  /// same result; one from other data or options is rejected.
  std::string checkpoint = {};
};

struct KMeansResult {
  Matrix centers;                    ///< In the type of the points.
  std::vector<std::int32_t> labels;  ///< Each row's nearest centre; ties go to the lowest index.
  std::vector<std::size_t> sizes;    ///< Rows per cluster.
  double inertia = 0;                ///< The weighted sum of squared distances over all rows.
  std::size_t n_iter = 0;
  StopReason stop_reason = StopReason::converged;
  std::string device;
};

KMeansResult kmeans(MatrixView points, const KMeansOptions& options = {});

/// Many problems at once, each with the result that `kmeans` would give it. `options.weights` runs
/// through the rows of all of them, and so may `initial_centers`, unless they share one start. It
/// takes no communicator or checkpoint.
std::vector<KMeansResult> kmeans_batch(std::span<const MatrixView> problems,
                                       const KMeansOptions& options = {});

}  // namespace nucleate
