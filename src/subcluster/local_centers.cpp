#include "subcluster/local_centers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/batch.hpp"
#include "core/errors.hpp"
#include "core/memory_budget.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/seeding.hpp"
#include "subcluster/grouping.hpp"

namespace nucleate {
namespace {

void check_compression(const Compression& compression) {
  if (!(compression.ratio >= 1) || std::isinf(compression.ratio)) {
    reject("compression must be finite and at least 1, not ", compression.ratio);
  }
  if (compression.n_subclusters > kMaxRows) {
    reject("n_subclusters is ", compression.n_subclusters, "; the limit is ", kMaxRows);
  }
  landmark_metric_named(to_string(compression.landmark_metric));
}

std::size_t centers_for(std::size_t rows, const Compression& compression) {
  return static_cast<std::size_t>(std::ceil(static_cast<double>(rows) / compression.ratio));
}

std::size_t point_bytes(MatrixView points) {
  return points.cols() * size_of(points.type()) + sizeof(double);
}

Compressed fit_group(const Job& job, Random random, Session& session, Workers& workers) {
  const KMeansOptions to_convergence{.tol = 0};
  // With so few rows to a centre, trying several for each seed is dear and gains little.
  Matrix seeds = seed_kmeans_plus_plus(job, /*greedy=*/false, random, session, workers);
  KMeansResult fit = Lloyd(job, to_convergence, session, workers).run({std::move(seeds)});
  Compressed local{std::move(fit.centers), std::vector<double>(job.n_clusters)};
  for (std::size_t row = 0; row < fit.labels.size(); ++row) {
    local.weights[fit.labels[row]] += job.weights[row];
  }
  return local;
}

/// Leaves out the centres without rows.
Compressed join(MatrixView points, const std::vector<Compressed>& locals) {
  std::vector<double> weights;
  for (const Compressed& local : locals) {
    std::ranges::remove_copy(local.weights, std::back_inserter(weights), 0.0);
  }
  Matrix all(points.type(), weights.size(), points.cols());
  with_element_type(points.type(), [&]<class T>(T) {
    std::size_t next = 0;
    for (const Compressed& local : locals) {
      for (std::size_t c = 0; c < local.weights.size(); ++c) {
        if (local.weights[c] > 0) convert_row(local.points, c, mutable_row_of<T>(all, next++));
      }
    }
  });
  return {std::move(all), std::move(weights), locals.size()};
}

}  // namespace

Compressed local_centers(MatrixView points, const Weights& weights, const CompressOptions& options,
                         std::size_t usual_centers, Workers& workers, const Peers& peers) {
  const Compression& compression = options.compression;
  const std::size_t max_memory = options.execution.max_memory;
  check_compression(compression);
  check_budget(max_memory, kGroupingBytes * points.rows());
  workers.report({"grouping"});
  checked_magnitudes(points, /*checks_scale=*/true, peers, workers);
  const auto usual_rows = static_cast<std::size_t>(std::min(
      static_cast<double>(usual_centers) * compression.ratio, static_cast<double>(points.rows())));
  const Groups groups = group_by_landmarks(points, weights, compression, usual_rows, workers);

  std::vector<BatchProblem> problems;
  std::size_t held_bytes = groups.rows.size() * sizeof(std::size_t);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::size_t centers = centers_for(groups[group].size(), compression);
    if (centers > kMaxClusters) {
      reject("a group needs ", centers, " centres, and the limit is ", kMaxClusters,
             "; raise n_subclusters");
    }
    problems.push_back({points, &weights, groups[group], centers});
    held_bytes += 2 * centers * point_bytes(points) + sizeof(BatchProblem) + 2 * sizeof(Compressed);
  }
  std::vector<Compressed> locals(groups.size());
  const Random random = Random(options.seed).fork(~std::uint64_t{0});
  fit_batch({problems, max_memory, held_bytes}, options.execution.device, workers,
            [&](std::size_t group, const Job& job, Session& session, Workers& own) {
              locals[group] = fit_group(job, random.fork(group), session, own);
            });
  return join(points, locals);
}

std::size_t bytes_of(const Compressed& compressed) {
  return compressed.points.rows() * point_bytes(compressed.points);
}

}  // namespace nucleate
