// Every screen for medoids must bound the exact costs, and lead to the reference's results.

#include <gtest/gtest.h>

#include <functional>

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/medoids/cpu_cost_session.hpp"
#include "kmedoids/alternate.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/most_central.hpp"
#include "kmedoids/starts.hpp"
#include "kmedoids/swap/landscape.hpp"
#include "kmedoids/swap/swap_search.hpp"
#include "kmedoids/swap/table_search.hpp"
#include "selftest/random_costs.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

using testing::RandomCosts;

const InstructionSet kReference{"reference", nullptr, "reference"};

/// Runs `body` on a back end, with threads and room for caches as the seed has them.
template <class Body>
auto on_back_end(const RandomCosts& costs, const InstructionSet& set, std::uint64_t seed,
                 const Body& body) {
  const cpu::Kernels* kernels = set.kernels;
  const bool is_reference = &set == &kReference;
  const std::string device = is_reference         ? set.device
                             : kernels == nullptr ? trial_of(set, seed / 4)
                                                  : "cpu";
  Random random = Random(seed).fork(2);
  const auto threads = testing::pick<std::size_t>(random, {1, 2, 3, 8});
  const auto spare = testing::pick<std::size_t>(random, {0, 0, 0, 40'000, 400'000});
  Workers workers({.n_threads = is_reference ? 1 : threads}, Workers::kWorthAThread / 100);
  MemoryBudget budget(kernels == nullptr ? 0 : spare, {0, 1}, workers);
  const CostJob job{costs.input, {}, Purpose::fit, false, device, budget};
  const auto session = kernels == nullptr ? open_cost_session(job, workers)
                                          : cpu::open_cost_session(job, *kernels, workers);
  const Weights weights(costs.problem.weights, costs.rows());
  return body(CostProblem{job, *session, weights, workers});
}

void expect_bounded_sums(const CostProblem& problem, Indices sites) {
  std::vector<double> bounds(sites.size());
  const CostGroup group{problem.session.all_clients(), sites, bounds.data()};
  problem.session.bound_sums({&group, 1}, problem.weights);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    ASSERT_LE(bounds[i], sum_of_costs(problem, group.clients, sites[i]).value())
        << "site " << sites[i];
  }
}

/// Also after random swaps, which move horizons under whatever the back end has kept.
void expect_bounded_profits(const CostProblem& problem, const std::vector<Index>& start,
                            Random random) {
  const Indices all = problem.session.all_clients();
  const Nearest nearest = problem.session.nearest(all, start, Landscape::depth_for(start));
  const double loss = total_cost(nearest.costs, problem.weights, nearest.depth);
  if (loss == 0) return;
  Landscape landscape(problem, start, nearest, {0, 2 * loss, 0.25});
  Solution solution = landscape.solution_of(start);
  problem.session.expect_sweeps(all);
  SwapScratch scratch;
  for (int sweep = 0; sweep < 2; ++sweep) {
    const std::vector<Ticks> bounds = problem.session.bound_profits(all, solution.standing());
    if (sweep == 0) landscape.columns().fetch(all, start);
    for (const Index site : all) {
      if (solution.is_open(site)) continue;
      ASSERT_GE(bounds[site], solution.best_swap(site, scratch).profit) << "site " << site;
    }
    for (Index slot = 0; slot < start.size(); slot += 2) {
      const auto site = static_cast<Index>(testing::below(random, all.size()));
      if (!solution.is_open(site)) solution.swap(site, slot, scratch);
    }
    landscape.reveal(solution);
    ASSERT_EQ(solution.loss(), landscape.solution_of(solution.sites()).loss());
  }
  problem.session.expect_sweeps({});
}

struct Results {
  std::vector<Index> start;
  Nearest nearest;
  Outcome outcome;
};

Results search(const CostProblem& problem, std::size_t k, std::uint64_t seed) {
  Results results;
  const Random random(seed);
  results.start = seed % 5 == 0
                      ? built_medoids(problem, std::min<std::size_t>(k, 4))
                      : spread_medoids(problem, k, /*greedy=*/seed % 5 == 1 && k < 20, random);
  results.nearest = problem.session.nearest(problem.session.all_clients(), results.start,
                                            Landscape::depth_for(results.start));
  const Effort effort = seed % 7 == 0 && problem.clients() < 150 ? Effort::high : Effort::medium;
  results.outcome = seed % 4 == 0 ? alternate(problem, results.start, {.max_iter = 5})
                                  : swap_search(problem, results.start, {.effort = effort}, random);
  return results;
}

class CostConformance : public ::testing::TestWithParam<InstructionSet> {};

TEST_P(CostConformance, BoundsHold) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const RandomCosts costs(seed);
    SCOPED_TRACE(costs.description);
    on_back_end(costs, GetParam(), seed, [&](const CostProblem& problem) {
      const std::vector<Index> start = random_medoids(problem, costs.k(), Random(seed));
      expect_bounded_sums(problem, start);
      expect_bounded_profits(problem, start, Random(seed));
    });
  }
}

TEST_P(CostConformance, SearchesEqualTheReference) {
  for (std::uint64_t seed = 1000; seed < 1000 + problem_count() && !HasFailure(); ++seed) {
    const RandomCosts costs(seed);
    SCOPED_TRACE(costs.description);
    const auto run = [&](const CostProblem& problem) { return search(problem, costs.k(), seed); };
    const Results expected = on_back_end(costs, kReference, seed, run);
    const Results actual = on_back_end(costs, GetParam(), seed, run);
    ASSERT_EQ(actual.start, expected.start);
    EXPECT_EQ(actual.nearest.slots, expected.nearest.slots);
    EXPECT_EQ(actual.nearest.costs, expected.nearest.costs);
    EXPECT_EQ(actual.outcome.sites, expected.outcome.sites);
    EXPECT_EQ(actual.outcome.known_sites, expected.outcome.known_sites);
    EXPECT_EQ(actual.outcome.n_iter, expected.outcome.n_iter);
  }
}

TEST_P(CostConformance, TilesEqualTheCostsOfTheirPairs) {
  for (std::uint64_t seed = 2000; seed < 2000 + problem_count() && !HasFailure(); ++seed) {
    const RandomCosts costs(seed);
    SCOPED_TRACE(costs.description);
    on_back_end(costs, GetParam(), seed, [&](const CostProblem& problem) {
      const Indices all = problem.session.all_clients();
      const Indices clients = all.first(std::min<std::size_t>(all.size(), 1 + seed % 43));
      const Indices sites = all.last(std::min<std::size_t>(all.size(), 1 + seed % 37));
      std::vector<double> tile(clients.size() * sites.size());
      problem.source().all_costs(clients, sites, tile.data());
      for (std::size_t i = 0; i < tile.size(); ++i) {
        ASSERT_EQ(tile[i],
                  problem.source().cost(clients[i / sites.size()], sites[i % sites.size()]));
      }
    });
  }
}

TEST_P(CostConformance, TableSearchesEqualTheReferenceAndLeaveNoSwap) {
  for (std::uint64_t seed = 3000; seed < 3000 + problem_count() && !HasFailure(); ++seed) {
    const RandomCosts costs(seed);
    if (costs.k() == 1 || costs.rows() > 400) continue;
    SCOPED_TRACE(costs.description);
    const auto run = [&](const cpu::Kernels* kernels, CostProblem problem) {
      CostTable table = kernels == nullptr
                            ? open_cost_table(problem.job, problem.session, problem.workers)
                            : CostTable(problem.source(), kernels->costs->weigh_swaps,
                                        problem.job.budget, problem.workers);
      problem.table = &table;
      return table_search(problem, spread_medoids(problem, costs.k(), false, Random(seed)), 300);
    };
    const Outcome expected = on_back_end(costs, kReference, seed, std::bind_front(run, nullptr));
    const Outcome actual =
        on_back_end(costs, GetParam(), seed, std::bind_front(run, GetParam().kernels));
    ASSERT_EQ(actual.sites, expected.sites);
    EXPECT_EQ(actual.known_sites, expected.known_sites);
    EXPECT_EQ(actual.n_iter, expected.n_iter);
    on_back_end(costs, GetParam(), seed, [&](const CostProblem& problem) {
      const auto loss_of = [&](Indices sites) {
        return total_cost(label_clients(problem, sites).costs, problem.weights);
      };
      const Outcome other = swap_search(problem, actual.sites, {.effort = Effort::low}, Random(0));
      EXPECT_GE(loss_of(other.sites), loss_of(actual.sites) * (1 - 1e-9));
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, CostConformance, ::testing::ValuesIn(sets_under_test()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace nucleate
