#include <deque>

#include "backend/batch.hpp"
#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/problem.hpp"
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
  if (options.communicator != nullptr || !options.checkpoint.empty()) {
    reject("a batch takes no communicator or checkpoint");
  }
  if (std::ranges::any_of(problems, is_sparse)) reject("the problems of a batch must be dense");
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
  KMeansOptions shared = options;
  shared.execution = following(problems[0], options.execution);
  std::deque<Problem> prepared;
  std::vector<BatchProblem> batch;
  std::size_t copied_bytes = 0;
  for (std::size_t first_row = 0; const MatrixView points : problems) {
    KMeansOptions own = options_for(batch.size(), shared);
    if (!own.weights.empty()) own.weights = own.weights.subspan(first_row, points.rows());
    first_row += points.rows();
    naming_problem(batch.size(), [&] { prepared.emplace_back(points, own, false, workers); });
    const Job& job = prepared.back().job();
    const std::size_t own_bytes = bytes_beside_session(job, own);
    copied_bytes += job.held_bytes - own_bytes;
    batch.push_back({job.points, &job.weights, {}, options.n_clusters, own_bytes});
  }
  std::vector<KMeansResult> results(problems.size());
  fit_batch({batch, options.execution.max_memory, copied_bytes}, shared.execution.device, workers,
            [&](std::size_t problem, Job job, Session& session, Workers& own) {
              job.is_spherical = prepared[problem].job().is_spherical;
              results[problem] = best_of_restarts(job, options_for(problem, shared), &session, own);
              prepared[problem].translate(results[problem]);
            });
  return results;
}

}  // namespace nucleate
