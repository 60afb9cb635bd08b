#include "kmedoids/swap/swap_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kmedoids/swap/descent.hpp"
#include "kmedoids/swap/exploration.hpp"
#include "kmedoids/swap/lagrangian.hpp"

namespace nucleate {
namespace {

/// Shuffles runs of sites. A shorter last one stays last.
std::vector<Index> shuffled_runs(Indices sites, std::size_t run, Random& random) {
  std::vector<Index> runs(sites.size() / run);
  std::iota(runs.begin(), runs.end(), 0);
  random.shuffle(std::span(runs), runs.size());
  runs.push_back(static_cast<Index>(runs.size()));
  std::vector<Index> shuffled;
  for (const Index index : runs)
    std::ranges::copy(block_of(sites, index, run), std::back_inserter(shuffled));
  return shuffled;
}

/// A matrix is best read in its own order. Rows go by runs from one cluster, which prune together.
std::vector<Index> ordered_candidates(const CostProblem& problem, Indices allowed,
                                      const Nearest& nearest, Random& random) {
  std::vector<Index> sites(allowed.begin(), allowed.end());
  if (sites.empty()) {
    sites.resize(problem.source().sites());
    std::iota(sites.begin(), sites.end(), 0);
  }
  if (problem.rows() == nullptr) return sites;
  random.shuffle(std::span(sites), sites.size());
  std::ranges::stable_sort(sites, {},
                           [&](Index row) { return nearest.slots[row * nearest.depth]; });
  return shuffled_runs(sites, 64, random);
}

/// Improves the start among a few random sites, so that the first pass has little left to find.
Solution warm_up(Landscape& landscape, Descent& descent, Indices candidates, Random& random) {
  const std::size_t slots = landscape.start().size();
  descent.shortlist(landscape.start());
  // With few candidates to a slot, columns are short, and holding them all is the quickest way.
  const bool takes_all = candidates.size() <= 24 * slots;
  if (takes_all) {
    descent.shortlist(candidates);
  } else {
    // Neighbours in a matrix share cache lines.
    const std::size_t run = landscape.problem().rows() == nullptr ? 4 : 1;
    const std::size_t count = std::clamp<std::size_t>(200, 3 * slots, 8 * slots);
    descent.shortlist(Indices(shuffled_runs(candidates, run, random)).first(count));
  }
  landscape.columns().fetch(descent.shortlist(), landscape.start());
  Solution solution = landscape.solution_of(landscape.start());
  descent.settle(solution);
  if (!takes_all) landscape.refit(solution);
  return solution;
}

std::vector<Index> known_sites(const Solution& solution, std::size_t clients) {
  std::vector<Index> sites(clients, kNoSite);
  for (Index client = 0; client < clients; ++client) {
    const Service& service = solution.service(client);
    if (service.first < service.second) sites[client] = solution.site_serving(client);
  }
  return sites;
}

Nearest nearest_to(const CostProblem& problem, Indices sites) {
  return problem.session.nearest(problem.session.all_clients(), sites, Landscape::depth_for(sites));
}

/// No one client can cost this much in a solution that is better than the start.
double too_costly(double loss, const SwapPlan& plan) {
  return std::isinf(loss) ? plan.cost_of_no_service : 2 * loss;
}

/// Searches with ticks that suit the loss of the outcome so far. Returns false if the loss then
/// fell so far that they are too coarse.
bool search_on_one_scale(const CostProblem& problem, const SwapPlan& plan, Random& random,
                         Outcome& outcome) {
  outcome.known_sites.clear();
  Nearest nearest = nearest_to(problem, outcome.sites);
  const double loss = total_cost(nearest.costs, problem.weights, nearest.depth);
  if (loss == 0) return true;
  Landscape landscape(problem, outcome.sites, nearest,
                      {plan.fixed, too_costly(loss, plan), /*reach=*/0.25});
  const std::vector<Index> candidates =
      ordered_candidates(problem, plan.candidates, nearest, random);
  nearest = {};

  Descent descent(landscape, candidates, plan.max_passes - outcome.n_iter,
                  plan.effort != Effort::low);
  Solution best = warm_up(landscape, descent, candidates, random);
  const auto is_coarse = [&] {
    return best.loss() < landscape.horizons().most() >> 12 && landscape.horizons().can_be_finer();
  };
  if (plan.effort != Effort::low && !is_coarse()) {
    descent.converge(best, 1);
    Exploration exploration(landscape, descent, best, random.fork(0));
    exploration.glance(70 + 5 * outcome.sites.size());
    if (plan.effort == Effort::high && !is_coarse()) exploration.search(candidates);
  }
  const bool has_converged = !is_coarse() && descent.converge(best);
  outcome = {best.sites(), known_sites(best, problem.clients()), outcome.n_iter + descent.passes(),
             has_converged ? StopReason::converged : StopReason::max_iter};
  return !is_coarse() || outcome.n_iter == plan.max_passes;
}

}  // namespace

MemoryNeeds swap_search_needs(std::size_t clients, std::size_t sites, std::size_t slots) {
  // Horizons, the costs that place them, prices, and three solutions; lists of sites.
  return {.shared = 320 * clients + 96 * sites + 128 * slots,
          .per_thread = 2 * sizeof(Entry) * clients + 8 * slots};
}

Outcome swap_search(const CostProblem& problem, std::vector<Index> start, const SwapPlan& plan,
                    Random random) {
  Outcome outcome{std::move(start)};
  if (outcome.sites.size() == plan.fixed) return outcome;
  while (!search_on_one_scale(problem, plan, random, outcome)) {
    outcome.stop_reason = StopReason::converged;
  }
  return outcome;
}

double bound_loss(const CostProblem& problem, const std::vector<Index>& sites,
                  const SwapPlan& plan) {
  const Nearest nearest = nearest_to(problem, sites);
  const double loss = total_cost(nearest.costs, problem.weights, nearest.depth);
  if (loss == 0 || sites.size() == plan.fixed) return loss;
  // Wide horizons, since no price can pass them.
  Landscape landscape(problem, sites, nearest, {plan.fixed, too_costly(loss, plan), /*reach=*/1});
  landscape.columns().fetch(sites, sites);
  const Solution solution = landscape.solution_of(sites);
  std::vector<Index> all(problem.source().sites());
  std::iota(all.begin(), all.end(), 0);
  Random random(0);
  LagrangianBound bound(landscape, solution,
                        affordable_sites(all, {}, problem.clients(), sites.size(), random));
  problem.workers.report({"bounding"});
  const Ticks close = solution.loss() / 1'000'000;
  Ticks best = 0;
  for (std::size_t stage = 0; stage < 12; ++stage) {
    bound.improve(/*steps=*/2000, solution.loss(), solution.loss() - close);
    const Ticks among_some = bound.value();
    const bool have_mattered = bound.take_in_others();
    best = std::max(best, bound.value());
    if (!have_mattered || among_some - best < 200 * close) break;
  }
  // Each cost's product with its weight was rounded.
  return landscape.horizons().cost_of(best) * (1 - 0x1p-50);
}

}  // namespace nucleate
