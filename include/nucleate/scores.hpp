// How good a clustering is, for choosing the number of clusters. Labels may be any integers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "nucleate/cost_matrix.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

struct SilhouetteOptions {
  /// For `gower` without ranges, they are taken from the rows.
  Distance distance = {};
  /// Above this many rows, a random sample of so many stands for them. 0 takes all.
  std::size_t sample_size = 0;
  std::uint64_t seed = 0;
  Execution execution = {};
};

/// The mean of (b - a) / max(a, b), where a is a row's mean distance to the others of its cluster,
/// and b that to the nearest other cluster. A row that is alone counts 0. There must be from 2 to
/// n - 1 clusters. Memory grows only with the rows.
double silhouette_score(MatrixView points, std::span<const std::int32_t> labels,
                        const SilhouetteOptions& options = {});
/// Takes every row.
double silhouette_score(const CostMatrix& costs, std::span<const std::int32_t> labels,
                        const Execution& execution = {});

/// A score is NaN where it is not defined.
struct Scores {
  static constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

  double silhouette = kNone;         ///< Higher is better.
  std::size_t silhouette_rows = 0;   ///< How many rows it is from.
  double calinski_harabasz = kNone;  ///< Higher is better. Euclidean, as is the next.
  double davies_bouldin = kNone;     ///< Lower is better.
};

/// Above 20,000 rows, the silhouette is that of 20,000, unless the options say otherwise.
Scores score_clustering(MatrixView points, std::span<const std::int32_t> labels,
                        SilhouetteOptions options = {});
Scores score_clustering(const CostMatrix& costs, std::span<const std::int32_t> labels,
                        const Execution& execution = {});

/// The index of the first with the highest silhouette.
std::size_t recommend(std::span<const Scores> candidates);

}  // namespace nucleate
