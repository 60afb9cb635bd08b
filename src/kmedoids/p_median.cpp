#include "nucleate/p_median.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/errors.hpp"
#include "core/validation.hpp"
#include "kmedoids/cost_survey.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/starts.hpp"
#include "kmedoids/swap/swap_search.hpp"
#include "kmedoids/swap/table_search.hpp"

namespace nucleate {
namespace {

/// How many times the dearest possible solution it costs to leave one client unserved.
constexpr double kNoServiceFactor = 16;

/// The fixed sites, then random ones.
std::vector<Index> starting_sites(const CostMatrix& costs, const PMedianOptions& options,
                                  Random random) {
  if (options.p == 0 || options.p > costs.sites()) {
    reject("p must be 1 to the number of sites, ", costs.sites(), ", not ", options.p);
  }
  if (options.fixed.size() > options.p) {
    reject("there are ", options.fixed.size(), " fixed sites, but p is ", options.p,
           " and includes them");
  }
  std::vector<Index> sites = checked_sites(options.fixed, costs.sites(), "the fixed sites");
  std::vector<Index> others(costs.sites());
  std::ranges::iota(others, 0);
  for (const Index site : sites) others[site] = kNoSite;
  std::erase(others, kNoSite);
  random.shuffle(std::span(others), options.p - sites.size());
  std::copy_n(others.begin(), options.p - sites.size(), std::back_inserter(sites));
  return sites;
}

/// A table has no fixed sites and no anneal, so it is used only where neither would be missed.
bool may_use_table(const CostMatrix& costs, const PMedianOptions& options) {
  const std::size_t sites = costs.sites();
  const bool anneals = options.effort == Effort::high ||
                       (options.effort == Effort::medium && glance_size(sites, options.p) > 0);
  return costs.clients() == sites && options.p > 1 && options.fixed.empty() && !anneals &&
         suits_table(costs, sites, options.p);
}

struct Answer {
  std::vector<Index> sites;  ///< With the fixed ones first.
  PMedianResult result;
};

Answer solve(const CostProblem& problem, std::vector<Index> start, const SwapPlan& plan,
             Random random) {
  Outcome outcome = problem.table != nullptr
                        ? table_search(problem, std::move(start), plan.max_passes)
                        : swap_search(problem, std::move(start), plan, random);
  std::vector<Index> sorted = outcome.sites;
  std::ranges::sort(sorted);
  Labelling labelling = label_clients(problem, sorted, outcome.known_sites);
  for (std::size_t client = 0; client < problem.clients(); ++client) {
    if (std::isinf(labelling.costs[client])) labelling.labels[client] = -1;
  }
  return {std::move(outcome.sites),
          {{sorted.begin(), sorted.end()},
           std::move(labelling.labels),
           total_cost(labelling.costs, problem.weights)}};
}

std::vector<Index> unserved_clients(const CostProblem& problem, const PMedianResult& result) {
  std::vector<Index> clients;
  std::ranges::copy_if(problem.session.all_clients(), std::back_inserter(clients),
                       [&](Index i) { return result.labels[i] < 0 && problem.weights[i] > 0; });
  return clients;
}

void reject_unreachable(const CostProblem& problem, Indices clients) {
  std::vector<Index> sites(problem.source().sites());
  std::ranges::iota(sites, 0);
  const Nearest nearest = problem.session.nearest(clients, sites, 1);
  for (std::size_t i = 0; i < clients.size(); ++i) {
    if (std::isinf(nearest.costs[i])) {
      reject("the problem is infeasible: no site can serve client ", clients[i],
             " (counting from 0)");
    }
  }
}

[[noreturn]] void reject_unserved(const CostProblem& problem, const Answer& answer,
                                  const SwapPlan& plan) {
  const std::vector<Index> clients = unserved_clients(problem, answer.result);
  const std::size_t p = answer.sites.size();
  // Covering is NP-hard, so a failed search alone proves nothing, unless it tried every choice.
  const bool is_proven = p - plan.fixed <= 1 || bound_loss(problem, answer.sites, plan) >
                                                    plan.cost_of_no_service / kNoServiceFactor;
  reject(is_proven ? "the problem is infeasible: no choice of "
                   : "the problem is probably infeasible, though that is not proven: the search "
                     "found no choice of ",
         p, " of the sites ", is_proven ? "can" : "to",
         " serve every client; the best found leaves ", clients.size(),
         " unserved, such as client ", clients.front(), " (counting from 0)");
}

}  // namespace

PMedianResult p_median(const CostMatrix& costs, const PMedianOptions& options) {
  Workers workers(options.execution);
  check_shape(costs);
  const Random random(options.seed);
  std::vector<Index> start = starting_sites(costs, options, random.fork(0));
  const Weights weights(options.weights, costs.clients());
  const CostInput input = costs;
  const MemoryNeeds session_needs = cost_session_needs(input, costs.clients(), options.p);
  MemoryNeeds search_needs = swap_search_needs(costs.clients(), costs.sites(), options.p);
  const bool wants_table = may_use_table(costs, options);
  if (wants_table) search_needs.shared += CostTable::least_bytes(costs.sites(), options.p);
  MemoryBudget budget(options.execution.max_memory,
                      {session_needs.shared + search_needs.shared,
                       session_needs.per_thread + search_needs.per_thread},
                      workers);
  const CostJob job{input, {}, Purpose::fit, /*allows_infinity=*/true, options.execution.device,
                    budget};
  const auto session = open_cost_session(job, workers);

  const CostSurvey survey = survey_costs(costs, options.bound, workers);
  std::optional<CostTable> table;
  if (wants_table && survey.are_finite) table.emplace(open_cost_table(job, *session, workers));
  const CostProblem problem{job, *session, weights, workers, {}, table ? &*table : nullptr};
  const double dearest = survey.largest > 0 ? survey.largest : 1;
  CostSurvey demands;
  double demand = 0;
  for (std::size_t client = 0; client < costs.clients(); ++client) {
    demands.add(weights[client]);
    demand += weights[client];
  }
  SwapPlan plan{.fixed = options.fixed.size(),
                .effort = options.effort,
                .max_passes = std::numeric_limits<std::size_t>::max(),
                .cost_of_no_service = kNoServiceFactor * 1.001 * dearest * demand};
  Answer answer = solve(problem, std::move(start), plan, random.fork(1));
  if (std::isinf(answer.result.cost)) {
    reject_unreachable(problem, unserved_clients(problem, answer.result));
    if (std::exchange(plan.effort, Effort::high) != Effort::high) {
      answer = solve(problem, answer.sites, plan, random.fork(2));
    }
    if (std::isinf(answer.result.cost)) reject_unserved(problem, answer, plan);
  }
  if (options.bound) {
    const double bound = bound_loss(problem, answer.sites, plan);
    const bool is_whole = survey.are_whole && demands.are_whole;
    answer.result.lower_bound = std::min(is_whole ? std::ceil(bound) : bound, answer.result.cost);
  }
  return answer.result;
}

}  // namespace nucleate
