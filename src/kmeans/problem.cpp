#include "kmeans/problem.hpp"

#include "core/errors.hpp"
#include "core/labels.hpp"
#include "kmeans/options.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {

Problem::Problem(MatrixView points, const KMeansOptions& options, bool may_stay, Workers& workers,
                 const Peers& peers)
    : has_size_limits_(has_size_limits(options)) {
  check_options(points, options, peers);
  const bool is_cosine = is_spherical(options.metric);
  if (may_stay && !is_cosine && !has_size_limits_) {
    readable_.emplace(points, device_named(options.execution.device, points));
  } else {
    readable_.emplace(points);
  }
  weights_.emplace(options.weights, points.rows(), peers);
  if (is_cosine) units_.emplace(*readable_, workers, peers);
  const Weights& weights = is_cosine ? units_->without_zero_rows(*weights_) : *weights_;
  if (weights.magnitudes().largest == 0) {
    reject("every row that has weight is all zeros, so the cosine has no direction to go by");
  }
  job_.emplace(Job{.points = plain_if_small(is_cosine ? units_->view() : *readable_,
                                            options.execution.max_memory, copy_, workers),
                   .weights = weights,
                   .purpose = Purpose::fit,
                   .n_clusters = options.n_clusters,
                   .center_type = points.type(),
                   .max_memory = options.execution.max_memory,
                   .is_spherical = is_cosine,
                   .peers = peers});
  job_->held_bytes = (is_cosine ? units_->bytes() : 0) + bytes_beside_session(*job_, options);
}

void Problem::translate(KMeansResult& result) const {
  if (!units_) return;
  result.inertia = units_->loss(result.inertia, *weights_);
  if (has_size_limits_) return;
  units_->label_zero_rows(result.labels);
  result.sizes = sizes_of(result.labels, job_->n_clusters, job_->peers);
}

}  // namespace nucleate
