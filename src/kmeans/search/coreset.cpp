#include "kmeans/search/coreset.hpp"

#include <algorithm>

#include "backend/sketch/sketch.hpp"
#include "core/buffer.hpp"
#include "core/chained_sum.hpp"
#include "core/memory_budget.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/options.hpp"
#include "kmeans/search/budget.hpp"
#include "seeding/seeding.hpp"

namespace nucleate::search {
namespace {

/// Then a pass of Lloyd's costs a fraction of a sweep of the search, and a small sample tells the
/// optima apart as well as all rows do.
bool has_few_clusters(const Job& job, const KMeansOptions& options) {
  return job.n_clusters <= 8 && options.effort == Effort::medium;
}

struct Pick {
  std::size_t row;
  double weight;
};

std::vector<Pick> pick_own(const Job& job, double size, const Buffer<double>& distances,
                           Random random) {
  ExactSum own_weight;
  ExactSum own_mass;
  for (std::size_t row = 0; row < job.points.rows(); ++row) {
    own_weight.add(job.weights[row]);
    own_mass.add(job.weights[row] * distances[row] * distances[row]);
  }
  const double weight = job.peers.sum(own_weight).value();
  const double mass = job.peers.sum(own_mass).value();
  std::vector<Pick> picks;
  for (std::size_t row = 0; row < job.points.rows(); ++row) {
    const double own = job.weights[row];
    const double of_mass = mass == 0 ? 0 : own * distances[row] * distances[row] / mass;
    const double chance = std::min(size * (0.9 * own / weight + 0.1 * of_mass), 1.0);
    const std::size_t number = job.peers.first_row() + row;
    if (random.fork(number).uniform() < chance) picks.push_back({number, own / chance});
  }
  return picks;
}

/// A tile at a time, so that the other ranks never hold them all.
Matrix bring_to_first_rank(const Job& job, Session& session, std::span<const std::size_t> rows) {
  const bool keeps = job.peers.rank() == 0;
  const std::size_t row_bytes = row_bytes_of(job.points);
  check_budget(job.max_memory, job.held_bytes + (keeps ? rows.size() * row_bytes : 0));
  Matrix values(job.center_type, keeps ? rows.size() : 0, job.points.cols());
  const std::size_t step = (1 << 20) / row_bytes + 1;
  for (std::size_t first = 0; first < rows.size(); first += step) {
    const Matrix tile = session.rows(rows.subspan(first, std::min(step, rows.size() - first)));
    if (keeps) {
      copy_rows(tile, values.type(), static_cast<std::byte*>(values.data()) + first * row_bytes);
    }
  }
  return values;
}

}  // namespace

std::size_t coreset_size(const Job& job, const KMeansOptions& options) {
  const std::size_t k = job.n_clusters;
  const std::size_t each = options.effort == Effort::low    ? 128
                           : options.effort == Effort::high ? 1024
                                                            : 256;
  if (!job.peers.is_alone()) {
    const std::size_t size = std::min(std::max<std::size_t>(each * k, 1 << 15), job.all_rows() / 2);
    return size >= 4 * k ? size : 0;
  }
  // Other searches take a sample by themselves, and size limits need one without weights.
  const bool sees_all = Sketch::suits_codes(job.points.cols()) && options.effort != Effort::low;
  if (!sees_all || has_size_limits(options)) return 0;
  const bool is_few = has_few_clusters(job, options);
  const std::size_t size =
      is_few ? std::max<std::size_t>(each * k, 1024) : std::max<std::size_t>(2 * each * k, 1 << 19);
  return job.points.rows() > (is_few ? 2 : 8) * size ? size : 0;
}

double least_gain_after(const Job& sample, const KMeansOptions& options, const KMeansResult& fit) {
  std::vector<double> weights(sample.n_clusters);
  for (std::size_t row = 0; row < fit.labels.size(); ++row) {
    weights[fit.labels[row]] += sample.weights[row];
  }
  const double total = sample.weights.total(fit.labels.size());
  double explained = 0;
  for (std::size_t col = 0; col < fit.centers.cols(); ++col) {
    const auto value = [&](std::size_t c) { return fit.centers.view()(c, col); };
    const double mean =
        chained_sum(weights.size(), [&](std::size_t c) { return weights[c] / total * value(c); });
    explained += chained_sum(weights.size(), [&](std::size_t c) {
      return weights[c] * squared_difference(value(c), mean);
    });
  }
  return budget_for(options.effort).least_gain / (has_few_clusters(sample, options) ? 8 : 2) *
         std::min(fit.inertia, explained);
}

Coreset draw_coreset(const Job& job, const KMeansOptions& options, Random random,
                     Workers& workers) {
  workers.report({"sampling"});
  constexpr std::size_t kLandmarks = 16;
  const Rows landmarks =
      draw_by_weight(job.weights, job.points.rows(), std::min(kLandmarks, job.n_clusters),
                     random.fork(0), workers, job.peers);
  Job query = job;
  query.purpose = Purpose::query;
  query.n_clusters = landmarks.size();
  query.discards_labels = true;
  query.held_bytes += job.points.rows() * sizeof(double);
  query.is_derived = true;
  const auto session = open_session(query, options.execution.device, workers);
  const Matrix centers = session->rows(landmarks);
  session->assign(centers);
  const Buffer<double> distances(job.points.rows());
  session->write_distances(centers, distances.data());

  Coreset coreset;
  const auto size = static_cast<double>(coreset_size(job, options));
  for (const Pick& pick : job.peers.join(pick_own(job, size, distances, random.fork(1)))) {
    coreset.rows.push_back(pick.row);
    coreset.weights.push_back(pick.weight);
  }
  if (!job.peers.is_alone() || job.points.gpu()) {
    coreset.values = bring_to_first_rank(job, *session, coreset.rows);
  }
  return coreset;
}

}  // namespace nucleate::search
