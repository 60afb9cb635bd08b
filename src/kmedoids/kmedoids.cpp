#include "nucleate/kmedoids.hpp"

#include <optional>

#include "backend/gpu_memory.hpp"
#include "core/errors.hpp"
#include "core/labels.hpp"
#include "core/limits.hpp"
#include "core/rows/collected_rows.hpp"
#include "core/settings.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "distributed/share.hpp"
#include "kmedoids/alternate.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/metric_input.hpp"
#include "kmedoids/narrowing.hpp"
#include "kmedoids/starts.hpp"
#include "kmedoids/swap/swap_search.hpp"
#include "kmedoids/swap/table_search.hpp"

namespace nucleate {
namespace {

/// The options as they apply to one input.
struct Plan {
  const KMedoidsOptions& options;
  MedoidMethod method;
  Effort effort;
  bool uses_table;
  std::vector<Index> given_start;
  NarrowingPlan narrowing;
};

Plan make_plan(const CostInput& input, std::size_t rows, const KMedoidsOptions& options,
               const Peers& peers) {
  const std::size_t k = options.n_clusters;
  check_client_count(rows);
  check_cluster_count(k, rows);
  if (options.n_init == 0) reject("n_init must be at least 1, not 0");
  const auto& given = options.initial_medoids;
  if (!given.empty() && given.size() != k) {
    reject("there are ", given.size(), " initial medoids for ", k, " clusters");
  }
  const Effort effort =
      !given.empty() && options.effort == Effort::medium ? Effort::low : options.effort;
  MedoidMethod method = options.method;
  if (!peers.is_alone()) {
    if (method == MedoidMethod::automatic) method = MedoidMethod::alternate;
    if (method != MedoidMethod::alternate || (options.init == MedoidInit::build && given.empty())) {
      reject("across ranks, the method must be 'alternate', and the start cannot be 'build'");
    }
  }
  if (method == MedoidMethod::automatic) {
    method = can_afford_swap(input, rows, effort) ? MedoidMethod::swap : MedoidMethod::narrowed;
  }
  const auto* matrix = std::get_if<CostMatrix>(&input);
  if (method == MedoidMethod::narrowed && matrix != nullptr &&
      matrix->layout() != CostMatrix::Layout::computed) {
    reject(
        "method 'narrowed' is for rows: on a matrix, 'swap' takes little longer than reading it");
  }
  const bool uses_table = method == MedoidMethod::swap && effort != Effort::high && k > 1 &&
                          options.max_iter > 0 && suits_table(input, rows, k);
  return {options,
          method,
          effort,
          uses_table,
          checked_sites(given, rows, "the initial medoids"),
          NarrowingPlan(input, rows, k, effort, options.max_iter)};
}

MemoryNeeds needs_of(const CostInput& input, std::size_t rows, const Plan& plan,
                     const Peers& peers) {
  const std::size_t k = plan.options.n_clusters;
  MemoryNeeds search = alternate_needs(rows, k);
  if (plan.method == MedoidMethod::swap) search = swap_search_needs(rows, rows, k);
  if (plan.method == MedoidMethod::narrowed) search = plan.narrowing.needs(input);
  if (plan.uses_table) search = table_search_needs(rows, k);
  if (plan.options.init == MedoidInit::build) search.shared = std::max(search.shared, 128 * rows);
  if (plan.uses_table) search.shared += CostTable::least_bytes(rows, k);
  const MemoryNeeds session = cost_session_needs(input, rows, k);
  if (!peers.is_alone()) {
    search.shared += session.shared + Guests::bytes(std::get<RowCosts>(input).clients, k);
    search.per_thread += session.per_thread;
  }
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

Outcome search(const CostProblem& problem, const Plan& plan, Random random,
               const Checkpoint& checkpoint) {
  const std::size_t max_iter = plan.options.max_iter;
  const AlternatePlan alternation{.max_iter = max_iter, .checkpoint = checkpoint};
  if (auto resumed = resume_alternation(problem, alternation)) return std::move(*resumed);
  std::vector<Index> start = starting_medoids(problem, plan, random.fork(0));
  if (max_iter == 0) return {.sites = std::move(start), .stop_reason = StopReason::max_iter};
  if (plan.method == MedoidMethod::narrowed) {
    return narrowed_search(problem, std::move(start), plan.narrowing, random.fork(1));
  }
  // With one medoid, a single step of alternation compares all rows.
  if (plan.method == MedoidMethod::alternate || start.size() == 1) {
    return alternate(problem, std::move(start), alternation);
  }
  if (plan.uses_table) return table_search(problem, std::move(start), max_iter);
  return swap_search(problem, std::move(start), {.effort = plan.effort, .max_passes = max_iter},
                     random.fork(1));
}

KMedoidsResult run_once(const CostProblem& problem, const Plan& plan, Random random,
                        const Checkpoint& checkpoint) {
  Outcome outcome;
  if (!checkpoint.restore("outcome", outcome.sites, outcome.n_iter, outcome.stop_reason)) {
    outcome = search(problem, plan, random, checkpoint);
    checkpoint.save("outcome", outcome.sites, outcome.n_iter, outcome.stop_reason);
  }
  problem.workers.report({"labelling"});
  Labelling labelling = label_by_medoids(problem, outcome.sites, outcome.known_sites);
  return {.medoids = {outcome.sites.begin(), outcome.sites.end()},
          .labels = std::move(labelling.labels),
          .inertia = total_cost(labelling.costs, problem.weights, 1, problem.peers),
          .n_iter = outcome.n_iter,
          .stop_reason = outcome.stop_reason};
}

std::string settings_of(const KMedoidsOptions& options) {
  const auto hashed = [](std::span<const std::size_t> list) {
    return list.empty() ? "none" : concat('#', hash_of(list.data(), list.size_bytes()));
  };
  return setting("fit", "kmedoids") + setting("n_clusters", options.n_clusters) +
         setting("metric", to_string(options.metric)) +
         setting("categorical", hashed(options.categorical)) +
         setting("method", to_string(options.method)) +
         setting("effort", to_string(options.effort)) + setting("init", to_string(options.init)) +
         setting("medoids", hashed(options.initial_medoids)) + setting("n_init", options.n_init) +
         setting("max_iter", options.max_iter) + setting("seed", options.seed);
}

Checkpoint open_checkpoint(const CostProblem& problem, const Plan& plan) {
  KMedoidsOptions options = plan.options;
  if (options.checkpoint.empty()) return {};
  options.method = plan.method;
  const auto* matrix = std::get_if<CostMatrix>(&problem.job.input);
  std::uint64_t fingerprint = 0;
  if (matrix == nullptr) {
    fingerprint =
        fingerprint_of(problem.rows()->clients, problem.weights, problem.peers, problem.workers);
  } else if (matrix->layout() == CostMatrix::Layout::computed) {
    reject("a checkpoint cannot tell whether a function's costs are the same");
  } else {
    fingerprint = fingerprint_of(matrix->values(), {}, {}, problem.workers) +
                  hash_of(options.weights.data(), options.weights.size_bytes()) +
                  static_cast<std::uint64_t>(matrix->layout()) + 1;
  }
  return {options.checkpoint, settings_of(options), fingerprint, problem.peers};
}

KMedoidsResult best_of_runs(const CostInput& input, std::size_t rows,
                            const KMedoidsOptions& options, Workers& workers, const Peers& peers) {
  const Plan plan = make_plan(input, peers.all_rows(rows), options, peers);
  const Weights weights(options.weights, rows, peers);
  MemoryBudget budget(options.execution.max_memory, needs_of(input, rows, plan, peers), workers);
  const CostJob job{input, {}, Purpose::fit, /*allows_infinity=*/false, options.execution.device,
                    budget};
  const auto session = open_cost_session(job, workers);
  std::optional<CostTable> table;
  if (plan.uses_table) table.emplace(open_cost_table(job, *session, workers));
  const CostProblem problem{job, *session, weights, workers, peers, table ? &*table : nullptr};

  KMedoidsResult best =
      best_of(plan.given_start.empty() ? options.n_init : 1, open_checkpoint(problem, plan),
              [&](std::size_t run, const Checkpoint& checkpoint) {
                return run_once(problem, plan, Random(options.seed).fork(run), checkpoint);
              });
  if (!table || !table->holds_all()) session->check_unread_costs();
  best.sizes = sizes_of(best.labels, options.n_clusters, peers);
  best.method = plan.method;
  best.device = session->device();
  return best;
}

KMedoidsResult fit_rows(MatrixView points, const KMedoidsOptions& options, const Peers& peers) {
  Workers workers(options.execution);
  check_shape(points, kPointsName, peers);
  Matrix copy;
  points = plain_if_small(points, options.execution.max_memory, copy, workers);
  check_points(points, options.metric, /*is_fit=*/true, workers, peers);
  const Distance distance = fit_distance(points, options.metric, options.categorical, peers);
  KMedoidsResult result =
      best_of_runs(RowCosts{points, {}, &distance}, points.rows(), options, workers, peers);
  result.distance = distance;
  result.centers = collect_rows(points, result.medoids, peers);
  return result;
}

}  // namespace

KMedoidsResult kmedoids(MatrixView points, const KMedoidsOptions& options) {
  if (points.gpu()) return call_with_host_copy<KMedoidsResult>(kmedoids, points, options);
  return across_ranks(points, options, settings_of, fit_rows);
}

KMedoidsResult kmedoids(const CostMatrix& costs, const KMedoidsOptions& options) {
  Workers workers(options.execution);
  check_shape(costs);
  if (costs.clients() != costs.sites()) {
    reject("a matrix of distances must be square, but this is ", costs.clients(), " x ",
           costs.sites());
  }
  if (options.communicator != nullptr && options.communicator->size() > 1) {
    reject("ranks can share rows, but not a matrix of distances");
  }
  return best_of_runs(costs, costs.clients(), options, workers, {});
}

}  // namespace nucleate
