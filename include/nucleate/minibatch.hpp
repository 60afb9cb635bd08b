// Mini-batch k-means (Sculley, 2010), for rows that come a few at a time. Names and meanings follow
// scikit-learn.
#pragma once

#include "nucleate/kmeans.hpp"

namespace nucleate {

struct MiniBatchOptions {
  std::size_t n_clusters = 8;
  Init init = Init::kmeans_plus_plus;
  std::optional<MatrixView> initial_centers = {};
  /// Tries at the start. 0 means 3 for `Init::random` and 1 otherwise.
  std::size_t n_init = 0;
  /// Rows to start from. 0 means three for each row of a batch, or for each cluster if more.
  std::size_t init_size = 0;
  std::size_t batch_size = 1024;
  std::size_t max_iter = 100;  ///< In passes over the data.
  /// Stop once a step's squared moves sum to at most `tol` times the mean column variance.
  double tol = 0;
  /// Stop after this many steps without a new low of the batches' smoothed loss.
  std::optional<std::size_t> max_no_improvement = 10;
  /// A centre whose count is below this share of the largest moves to a random row.
  double reassignment_ratio = 0.01;
  bool compute_labels = true;
  std::uint64_t seed = 0;
  std::span<const double> weights = {};
  Execution execution = {};
};

/// Without `compute_labels` there are no labels or sizes, and the inertia is an estimate.
struct MiniBatchResult : KMeansResult {
  std::vector<double> counts;  ///< The weight that each centre has taken in.
  std::size_t n_steps = 0;
};

MiniBatchResult minibatch_kmeans(MatrixView points, const MiniBatchOptions& options = {});

/// One step with all these rows, from the centres, counts and steps of `before`; or a start, if
/// that has no centres. The labels and the inertia are those of these rows.
MiniBatchResult partial_fit(MatrixView points, const MiniBatchResult& before,
                            const MiniBatchOptions& options = {});

}  // namespace nucleate
