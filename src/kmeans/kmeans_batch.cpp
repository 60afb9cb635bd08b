#include <deque>

#include "backend/batch.hpp"
#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/options.hpp"
#include "kmeans/restarts.hpp"

namespace nucleate {
namespace {

KMeansOptions options_for(std::size_t problem, KMeansOptions options) {
  const std::size_t k = options.n_clusters;
  if (auto& centers = options.initial_centers; centers && centers->rows() != k) {
    centers = slice(*centers, problem * k, k);
  }
  return options;
}

void check_sizes(std::span<const MatrixView> problems, const KMeansOptions& options) {
  if (problems.empty()) reject("there are no problems in the batch");
  std::size_t rows = 0;
  for (const MatrixView points : problems) rows += points.rows();
  if (!options.weights.empty() && options.weights.size() != rows) {
    reject("there are ", options.weights.size(), " weights for ", rows, " rows in all");
  }
  const std::size_t k = options.n_clusters;
  if (const auto& centers = options.initial_centers;
      centers && centers->rows() != k && centers->rows() != k * problems.size()) {
    reject("there are ", centers->rows(), " initial centres for ", problems.size(), " problems of ",
           k, " clusters");
  }
}

}  // namespace

std::vector<KMeansResult> kmeans_batch(std::span<const MatrixView> problems,
                                       const KMeansOptions& options) {
  Workers workers(options.execution);
  check_sizes(problems, options);
  std::deque<Weights> weights;
  std::deque<OnHost> on_host;
  std::vector<BatchProblem> batch;
  std::span<const double> weights_left = options.weights;
  for (const MatrixView points : problems) {
    const auto own = weights_left.first(weights_left.empty() ? 0 : points.rows());
    weights_left = weights_left.subspan(own.size());
    naming_problem(batch.size(), [&] {
      check_options(points, options_for(batch.size(), options));
      weights.emplace_back(own, points.rows());
    });
    batch.push_back({on_host.emplace_back(points), &weights.back(), {}, options.n_clusters});
  }
  std::vector<KMeansResult> results(problems.size());
  fit_batch({batch, options.execution.max_memory, 0},
            following(problems[0], options.execution).device, workers,
            [&](std::size_t problem, const Job& job, Session& session, Workers& own) {
              results[problem] = best_of_restarts(job, options_for(problem, options), session, own);
            });
  return results;
}

}  // namespace nucleate
