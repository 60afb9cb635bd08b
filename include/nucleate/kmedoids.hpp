// k-medoids clustering: the centres are rows, and the loss is the weighted sum of distances.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nucleate/communicator.hpp"
#include "nucleate/cost_matrix.hpp"
#include "nucleate/effort.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/metric.hpp"
#include "nucleate/stop_reason.hpp"

namespace nucleate {

enum class MedoidMethod {
  automatic,  ///< `swap` while comparing all pairs of rows is affordable, and else `narrowed`.
  swap,       ///< Exchanges a medoid for any other row, until no exchange helps.
  alternate,  ///< Assigns rows, and moves each medoid to its cluster's most central member.
  narrowed,   ///< Swap search on a sample and a shortlist, then refinement on all rows.
};

enum class MedoidInit {
  kmedoids_plus_plus,  ///< Rows drawn in proportion to their distance from those before.
  random,              ///< Different rows, drawn in proportion to their weights.
  build,               ///< PAM's greedy start: each row lowers the loss as much as any could.
};

std::string_view to_string(MedoidMethod method);
std::string_view to_string(MedoidInit init);
// These reject an unknown name, listing the known ones.
MedoidMethod medoid_method_named(std::string_view name);
MedoidInit medoid_init_named(std::string_view name);

struct KMedoidsOptions {
  std::size_t n_clusters = 8;
  /// Unused with a `CostMatrix`.
  Metric metric = Metric::euclidean;
  /// For `Metric::gower`: the columns whose values name categories.
  std::span<const std::size_t> categorical = {};
  MedoidMethod method = MedoidMethod::automatic;
  /// Unused by `alternate`. From given medoids, and on small problems, `medium` is `low`.
  Effort effort = Effort::medium;
  MedoidInit init = MedoidInit::kmedoids_plus_plus;
  /// Different rows, or none. They replace `init`.
  std::span<const std::size_t> initial_medoids = {};
  /// Runs, of which the lowest loss is kept. Given medoids run once.
  std::size_t n_init = 1;
  /// The most passes over the candidates, or iterations of `alternate`. 0 returns the start.
  std::size_t max_iter = 300;
  std::uint64_t seed = 0;
  /// One per row, or none.
  std::span<const double> weights = {};
  Execution execution = {};
  /// The ranks that share a fit of rows, if any. The method is then `alternate`.
  const Communicator* communicator = nullptr;
  /// As in `KMeansOptions`. It keeps each iteration of `alternate`, and each run of the others.
  std::string checkpoint = {};
};

struct KMedoidsResult {
  std::vector<std::size_t> medoids;  ///< Different rows.
  /// Each row's nearest medoid. In a tie a medoid takes itself, and other rows the lowest index.
  std::vector<std::int32_t> labels;
  std::vector<std::size_t> sizes;  ///< Rows per cluster.
  double inertia = 0;              ///< The weighted sum of distances over all rows.
  std::size_t n_iter = 0;
  StopReason stop_reason = StopReason::converged;
  MedoidMethod method = MedoidMethod::swap;  ///< The search that ran: never `automatic`.
  Distance distance;                         ///< For measuring other rows.
  Matrix centers;                            ///< The medoids' rows; none with a `CostMatrix`.
  std::string device;
};

KMedoidsResult kmedoids(MatrixView points, const KMedoidsOptions& options = {});
/// `costs` must be square and finite. Its diagonal counts.
KMedoidsResult kmedoids(const CostMatrix& costs, const KMedoidsOptions& options = {});

struct NearestMedoids {
  std::vector<std::int32_t> labels;  ///< Ties go to the lowest index.
  double inertia = 0;
};

/// Labels any rows by given medoids.
NearestMedoids nearest_medoids(MatrixView points, MatrixView centers, const Distance& distance,
                               std::span<const double> weights = {},
                               const Execution& execution = {});
/// Likewise, from the rows' costs at sites of which `medoids` are some.
NearestMedoids nearest_medoids(const CostMatrix& costs, std::span<const std::size_t> medoids,
                               std::span<const double> weights = {},
                               const Execution& execution = {});

/// Writes the distance from row i to centre j to `out[i * centers.rows() + j]`.
void medoid_distances(MatrixView points, MatrixView centers, const Distance& distance,
                      std::span<float> out, const Execution& execution = {});
void medoid_distances(MatrixView points, MatrixView centers, const Distance& distance,
                      std::span<double> out, const Execution& execution = {});
/// Likewise, from the rows' costs at sites of which `medoids` are some.
void medoid_distances(const CostMatrix& costs, std::span<const std::size_t> medoids,
                      std::span<float> out, const Execution& execution = {});
void medoid_distances(const CostMatrix& costs, std::span<const std::size_t> medoids,
                      std::span<double> out, const Execution& execution = {});

}  // namespace nucleate
