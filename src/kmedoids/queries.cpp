// Rows against given medoids.

#include <algorithm>
#include <numeric>

#include "backend/gpu_memory.hpp"
#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/validation.hpp"
#include "kmeans/assign.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/metric_input.hpp"
#include "kmedoids/starts.hpp"
#include "nucleate/kmedoids.hpp"

namespace nucleate {
namespace {

/// Calls `body` with the problem.
template <class Body>
auto query(const CostInput& input, std::size_t clients, std::size_t medoids,
           std::span<const double> weight_values, const Execution& execution, Workers& workers,
           const Body& body) {
  const Weights weights(weight_values, clients);
  MemoryBudget budget(execution.max_memory, cost_session_needs(input, clients, medoids), workers);
  const CostJob job{input, {}, Purpose::query, /*allows_infinity=*/false, execution.device, budget};
  const auto session = open_cost_session(job, workers);
  workers.report({"labelling"});
  return body(CostProblem{job, *session, weights, workers});
}

/// Likewise for rows, and with the list of all centres.
template <class Body>
auto query_rows(MatrixView points, MatrixView centers, const Distance& distance,
                std::span<const double> weights, const Execution& given, const Body& body) {
  const Execution execution = following(points, given);
  Workers workers(execution);
  check_against_centers(points, centers);
  const OnHost on_host(points);
  points = on_host;
  check_client_count(points.rows());
  check_distance(distance, points.cols());
  check_points(points, distance.metric, /*is_fit=*/false, workers);
  check_medoids(centers, distance.metric);
  Matrix widened;
  if (size_of(centers.type()) < size_of(points.type()))
    centers = widened = {points.type(), centers};
  std::vector<Index> sites(centers.rows());
  std::ranges::iota(sites, 0);
  return query(RowCosts{points, centers, &distance}, points.rows(), sites.size(), weights,
               execution, workers,
               [&](const CostProblem& problem) { return body(problem, sites); });
}

/// Likewise for a matrix, and with the medoids.
template <class Body>
auto query_costs(const CostMatrix& costs, std::span<const std::size_t> medoids,
                 std::span<const double> weights, const Execution& execution, const Body& body) {
  Workers workers(execution);
  check_shape(costs);
  if (medoids.empty()) reject("there are no medoids");
  const std::vector<Index> sites = checked_sites(medoids, costs.sites(), "the medoids");
  return query(costs, costs.clients(), sites.size(), weights, execution, workers,
               [&](const CostProblem& problem) { return body(problem, sites); });
}

NearestMedoids label(const CostProblem& problem, Indices sites) {
  Labelling labelling = label_clients(problem, sites);
  return {std::move(labelling.labels), total_cost(labelling.costs, problem.weights)};
}

template <class Out>
void write_costs(const CostProblem& problem, Indices sites, std::span<Out> out) {
  check_output_size(out.size(), problem.clients(), sites.size());
  // No budget has set memory aside for a tile, so under one it is tiny.
  const std::size_t side = problem.job.budget.is_limited() ? 16 : 128;
  const std::size_t height = std::min(side, ceil_div(problem.clients(), problem.workers.count()));
  const Loop loop{ceil_div(problem.clients(), height),
                  height * sites.size() * problem.source().cycles() / 4};
  problem.workers.for_ranges(loop, [&](Range range) {
    const Buffer<double> tile(side * side);
    for (std::size_t block = range.begin; block < range.end; ++block) {
      const Indices clients = block_of(problem.session.all_clients(), block, height);
      for (std::size_t first = 0; first < sites.size(); first += side) {
        const Indices some = block_of(sites, first / side, side);
        problem.source().all_costs(clients, some, tile.data());
        for (std::size_t i = 0; i < clients.size(); ++i) {
          std::ranges::transform(std::span(&tile[i * some.size()], some.size()),
                                 &out[clients[i] * sites.size() + first],
                                 [](double cost) { return static_cast<Out>(cost); });
        }
        problem.workers.poll();
      }
    }
  });
}

template <class Out>
void write_distances(MatrixView points, MatrixView centers, const Distance& distance,
                     std::span<Out> out, const Execution& execution) {
  if (distance.metric == Metric::euclidean) return transform(points, centers, out, execution);
  query_rows(points, centers, distance, {}, execution,
             [&](const CostProblem& problem, Indices sites) { write_costs(problem, sites, out); });
}

template <class Out>
void write_distances(const CostMatrix& costs, std::span<const std::size_t> medoids,
                     std::span<Out> out, const Execution& execution) {
  query_costs(costs, medoids, {}, execution,
              [&](const CostProblem& problem, Indices sites) { write_costs(problem, sites, out); });
}

}  // namespace

NearestMedoids nearest_medoids(MatrixView points, MatrixView centers, const Distance& distance,
                               std::span<const double> weights, const Execution& execution) {
  if (distance.metric == Metric::sqeuclidean) {
    auto [labels, inertia] = labels_and_inertia(points, centers, weights, execution);
    return {std::move(labels), inertia};
  }
  if (distance.metric != Metric::euclidean) {
    return query_rows(points, centers, distance, weights, execution, label);
  }
  const DefaultFloatMode float_mode;
  const Weights checked(weights, points.rows());
  Assignment nearest = assign(points, centers, execution);
  return {std::move(nearest.labels), total_cost(nearest.distances, checked)};
}

NearestMedoids nearest_medoids(const CostMatrix& costs, std::span<const std::size_t> medoids,
                               std::span<const double> weights, const Execution& execution) {
  return query_costs(costs, medoids, weights, execution, label);
}

void medoid_distances(MatrixView points, MatrixView centers, const Distance& distance,
                      std::span<float> out, const Execution& execution) {
  write_distances(points, centers, distance, out, execution);
}

void medoid_distances(MatrixView points, MatrixView centers, const Distance& distance,
                      std::span<double> out, const Execution& execution) {
  write_distances(points, centers, distance, out, execution);
}

void medoid_distances(const CostMatrix& costs, std::span<const std::size_t> medoids,
                      std::span<float> out, const Execution& execution) {
  write_distances(costs, medoids, out, execution);
}

void medoid_distances(const CostMatrix& costs, std::span<const std::size_t> medoids,
                      std::span<double> out, const Execution& execution) {
  write_distances(costs, medoids, out, execution);
}

}  // namespace nucleate
