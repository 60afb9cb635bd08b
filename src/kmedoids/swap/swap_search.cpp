#include "kmedoids/swap/swap_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "kmedoids/swap/descent.hpp"
#include "kmedoids/swap/exploration.hpp"
#include "kmedoids/swap/lagrangian.hpp"

namespace nucleate {
namespace {

/// Shuffles runs of sites. A shorter last one stays last.
std::vector<Index> shuffled_runs(Indices sites, std::size_t run, Random& random) {
  std::vector<Index> runs(sites.size() / run);
  std::ranges::iota(runs, 0);
  random.shuffle(std::span(runs), runs.size());
  runs.push_back(static_cast<Index>(runs.size()));
  std::vector<Index> shuffled;
  for (const Index index : runs)
    std::ranges::copy(block_of(sites, index, run), std::back_inserter(shuffled));
  return shuffled;
}

std::vector<Index> all_or(Indices some, const CostProblem& problem) {
  std::vector<Index> sites(some.begin(), some.end());
  if (sites.empty()) {
    sites.resize(problem.source().sites());
    std::ranges::iota(sites, 0);
  }
  return sites;
}

/// Puts rows into runs from one cluster, which are screened well together. A matrix is better read
/// in its own order.
void order_by_cluster(std::vector<Index>& rows, const Horizons& horizons, Random& random) {
  random.shuffle(std::span(rows), rows.size());
  std::ranges::stable_sort(rows, {}, [&](Index row) { return horizons.witness(row); });
  std::ranges::copy(shuffled_runs(rows, 64, random), rows.begin());
}

/// Whether a few random sites have far longer columns than usual, as they do when the horizons come
/// from sites that leave whole regions without one.
bool is_lopsided(Landscape& landscape, Indices probes) {
  const std::size_t clients = landscape.problem().clients();
  const std::size_t most = 8 * clients / landscape.start().size() + 64;
  if (most > clients / 2) return false;
  landscape.columns().fetch(probes, landscape.start());
  std::vector<Entry> scratch;
  std::size_t length = 0;
  for (const Index site : probes) length += landscape.columns().read(site, scratch).size();
  return length > probes.size() * most;
}

/// Improves the start among a few random sites, so that the first pass has little left to find.
Solution warm_up(Landscape& landscape, Descent& descent, Indices candidates, Random& random) {
  const std::size_t slots = landscape.start().size();
  // Neighbours in a matrix share cache lines.
  const std::size_t run = landscape.problem().rows() == nullptr ? 4 : 1;
  const std::vector<Index> order = shuffled_runs(candidates, run, random);
  const Indices shuffled = order;

  std::optional<Solution> solution;
  constexpr std::size_t kProbes = 16;
  for (std::size_t count = kProbes / 2; count + kProbes <= shuffled.size() &&
                                        is_lopsided(landscape, shuffled.subspan(count, kProbes));
       count *= 2) {
    if (!solution) solution = landscape.solution_of(landscape.start());
    descent.shortlist(shuffled.first(count));
    descent.slide(*solution);
    landscape.refit(*solution);
  }

  // With few candidates to a slot, columns are short, and holding them all is the quickest way.
  const bool takes_all = candidates.size() <= 24 * slots;
  const std::size_t few =
      std::clamp(std::min<std::size_t>(200, candidates.size() / 16), 3 * slots, 8 * slots);
  descent.shortlist(landscape.start());
  descent.shortlist(takes_all ? candidates : shuffled.first(few));
  if (!solution) {
    landscape.columns().fetch(descent.shortlist(), landscape.start());
    solution = landscape.solution_of(landscape.start());
  }
  descent.settle(*solution);
  if (!takes_all) landscape.refit(*solution);
  return std::move(*solution);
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
  outcome.stop_reason = StopReason::converged;
  if (loss == 0) return true;
  Landscape landscape(problem, outcome.sites, nearest,
                      {plan.fixed, too_costly(loss, plan), /*reach=*/0.25});
  std::vector<Index> candidates = all_or(plan.candidates, problem);
  nearest = {};

  Descent descent(landscape, candidates, plan.max_passes - outcome.n_iter,
                  plan.effort != Effort::low);
  Solution best = warm_up(landscape, descent, candidates, random);
  if (problem.rows() != nullptr) order_by_cluster(candidates, landscape.horizons(), random);
  const auto is_coarse = [&] { return landscape.horizons().is_coarse_for(best.loss()); };
  if (plan.effort != Effort::low && !is_coarse()) {
    descent.converge(best, 1);
    Exploration exploration(landscape, descent, best, random.fork(0));
    const std::size_t count = glance_size(candidates.size(), outcome.sites.size());
    if (count > 0) exploration.glance(count);
    if (plan.effort == Effort::high && !is_coarse()) exploration.search(candidates);
  }
  const bool has_converged = !is_coarse() && descent.converge(best);
  outcome = {best.sites(), known_sites(best, problem.clients()), outcome.n_iter + descent.passes(),
             has_converged ? StopReason::converged : StopReason::max_iter};
  return !is_coarse() || outcome.n_iter == plan.max_passes;
}

}  // namespace

std::size_t glance_size(std::size_t sites, std::size_t slots) {
  // With few slots, columns are long and there is little to find.
  const std::size_t count = std::min({70 + 5 * slots, 8 + sites / 6, sites * slots / 600});
  return count >= 8 ? count : 0;
}

MemoryNeeds swap_search_needs(std::size_t clients, std::size_t sites, std::size_t slots) {
  // Horizons, the costs that place them, prices, and three solutions; lists of sites.
  return {.shared = 352 * clients + 96 * sites + 128 * slots,
          .per_thread = 2 * sizeof(Entry) * clients + 8 * slots};
}

Outcome swap_search(const CostProblem& problem, std::vector<Index> start, const SwapPlan& plan,
                    Random random) {
  Outcome outcome{std::move(start)};
  if (outcome.sites.size() == plan.fixed) return outcome;
  while (!search_on_one_scale(problem, plan, random, outcome)) {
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

  const Solution solution = landscape.solution_of(sites);

  Random random(0);
  LagrangianBound bound(
      landscape, solution,
      affordable_sites(all_or({}, problem), {}, problem.clients(), sites.size(), random));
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
