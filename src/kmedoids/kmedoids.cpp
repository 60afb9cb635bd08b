#include "nucleate/kmedoids.hpp"

#include <optional>

#include "backend/gpu_memory.hpp"
#include "backend/sources/matrix_source.hpp"
#include "core/errors.hpp"
#include "core/labels.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "kmedoids/alternate.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/metric_input.hpp"
#include "kmedoids/narrowing.hpp"
#include "kmedoids/starts.hpp"
#include "kmedoids/swap/swap_search.hpp"

namespace nucleate {
namespace {

/// The options as they apply to one input.
struct Plan {
  const KMedoidsOptions& options;
  MedoidMethod method;
  Effort effort;
  std::vector<Index> given_start;
  NarrowingPlan narrowing;
};

Plan make_plan(const CostInput& input, std::size_t rows, const KMedoidsOptions& options) {
  const std::size_t k = options.n_clusters;
  if (rows > kMaxClients)
    reject("there are ", rows, " rows; the limit for medoids is ", kMaxClients);
  check_cluster_count(k, rows);
  if (options.n_init == 0) reject("n_init must be at least 1, not 0");
  const auto& given = options.initial_medoids;
  if (!given.empty() && given.size() != k) {
    reject("there are ", given.size(), " initial medoids for ", k, " clusters");
  }
  const Effort effort =
      !given.empty() && options.effort == Effort::medium ? Effort::low : options.effort;
  MedoidMethod method = options.method;
  if (method == MedoidMethod::automatic) {
    method = can_afford_swap(input, rows, effort) ? MedoidMethod::swap : MedoidMethod::narrowed;
  }
  const auto* matrix = std::get_if<CostMatrix>(&input);
  if (method == MedoidMethod::narrowed && matrix != nullptr &&
      matrix->layout() != CostMatrix::Layout::computed) {
    reject(
        "method 'narrowed' is for rows: on a matrix, 'swap' takes little longer than reading it");
  }
  return {options, method, effort, checked_sites(given, rows, "the initial medoids"),
          NarrowingPlan(input, rows, k, effort, options.max_iter)};
}

MemoryNeeds needs_of(const CostInput& input, std::size_t rows, const Plan& plan) {
  const std::size_t k = plan.options.n_clusters;
  MemoryNeeds search = alternate_needs(rows, k);
  if (plan.method == MedoidMethod::swap) search = swap_search_needs(rows, rows, k);
  if (plan.method == MedoidMethod::narrowed) search = plan.narrowing.needs(input);
  if (plan.options.init == MedoidInit::build) search.shared = std::max(search.shared, 128 * rows);
  const MemoryNeeds session = cost_session_needs(input, rows, k);
  return {session.shared + search.shared, session.per_thread + search.per_thread};
}

std::vector<Index> starting_medoids(const CostProblem& problem, const Plan& plan, Random random) {
  const std::size_t k = plan.options.n_clusters;
  if (!plan.given_start.empty()) return plan.given_start;
  if (plan.options.init == MedoidInit::random) return random_medoids(problem, k, random);
  if (plan.options.init == MedoidInit::build) return built_medoids(problem, k);
  // Swap search mends a poor seed for less than it takes to avoid one.
  return spread_medoids(problem, k, /*greedy=*/plan.method == MedoidMethod::alternate, random);
}

Outcome search(const CostProblem& problem, const Plan& plan, Random random) {
  std::vector<Index> start = starting_medoids(problem, plan, random.fork(0));
  const std::size_t max_iter = plan.options.max_iter;
  if (max_iter == 0) return {.sites = std::move(start), .stop_reason = StopReason::max_iter};
  if (plan.method == MedoidMethod::narrowed) {
    return narrowed_search(problem, std::move(start), plan.narrowing, random.fork(1));
  }
  // With one medoid, a single step of alternation compares all rows.
  if (plan.method == MedoidMethod::alternate || start.size() == 1) {
    return alternate(problem, std::move(start), {max_iter});
  }
  return swap_search(problem, std::move(start), {.effort = plan.effort, .max_passes = max_iter},
                     random.fork(1));
}

KMedoidsResult best_of_runs(const CostInput& input, std::size_t rows,
                            const KMedoidsOptions& options, Workers& workers) {
  const Plan plan = make_plan(input, rows, options);
  const Weights weights(options.weights, rows);
  MemoryBudget budget(options.execution.max_memory, needs_of(input, rows, plan), workers);
  const CostJob job{input, {}, Purpose::fit, /*allows_infinity=*/false, options.execution.device,
                    budget};
  const auto session = open_cost_session(job, workers);
  const CostProblem problem{job, *session, weights, workers};

  KMedoidsResult best;
  const bool is_given = !plan.given_start.empty();
  for (std::size_t run = 0; run < (is_given ? 1 : options.n_init); ++run) {
    const Outcome outcome = search(problem, plan, Random(options.seed).fork(run));
    workers.report({"labelling"});
    Labelling labelling = label_clients(problem, outcome.sites, outcome.known_sites);
    label_medoids(session->source(), outcome.sites, labelling.labels);
    const double loss = total_cost(labelling.costs, weights);
    if (run > 0 && loss >= best.inertia) continue;
    best = {.medoids = {outcome.sites.begin(), outcome.sites.end()},
            .labels = std::move(labelling.labels),
            .inertia = loss,
            .n_iter = outcome.n_iter,
            .stop_reason = outcome.stop_reason};
  }
  session->check_unread_costs();
  best.sizes = sizes_of(best.labels, options.n_clusters);
  best.method = plan.method;
  best.device = session->device();
  return best;
}

}  // namespace

KMedoidsResult kmedoids(MatrixView points, const KMedoidsOptions& options) {
  if (points.gpu()) return call_with_host_copy<KMedoidsResult>(kmedoids, points, options);
  Workers workers(options.execution);
  check_shape(points, kPointsName);
  check_rows(points, options.metric, kPointsName, /*is_fit=*/true, workers);
  const Distance distance = fit_distance(points, options.metric, options.categorical);
  KMedoidsResult result =
      best_of_runs(RowCosts{points, {}, &distance}, points.rows(), options, workers);
  result.distance = distance;
  result.centers = gather_rows(points, result.medoids);
  return result;
}

KMedoidsResult kmedoids(const CostMatrix& costs, const KMedoidsOptions& options) {
  Workers workers(options.execution);
  check_shape(costs);
  if (costs.clients() != costs.sites()) {
    reject("a matrix of distances must be square, but this is ", costs.clients(), " x ",
           costs.sites());
  }
  return best_of_runs(costs, costs.clients(), options, workers);
}

}  // namespace nucleate
