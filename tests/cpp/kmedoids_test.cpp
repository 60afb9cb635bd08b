#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>

#include "backend/cost_session.hpp"
#include "core/sphere.hpp"
#include "nucleate/nucleate.hpp"
#include "selftest/random_costs.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

using testing::RandomCosts;

KMedoidsResult fit(const RandomCosts& costs, KMedoidsOptions options) {
  options.n_clusters = costs.k();
  options.weights = costs.problem.weights;
  if (const auto* matrix = std::get_if<CostMatrix>(&costs.input)) return kmedoids(*matrix, options);
  std::vector<std::size_t> categorical;
  for (std::size_t col = 0; col < costs.distance.ranges.size(); ++col) {
    if (costs.distance.ranges[col] == 0) categorical.push_back(col);
  }
  options.metric = costs.distance.metric;
  options.categorical = categorical;
  return kmedoids(std::get<RowCosts>(costs.input).clients, options);
}

/// Every weighted cost, by client and site.
std::vector<std::vector<double>> weighted_costs(const RandomCosts& costs) {
  Workers workers({});
  MemoryBudget budget(0, {}, workers);
  const auto session =
      open_cost_session({costs.input, {}, Purpose::query, false, "reference", budget}, workers);
  const Weights weights(costs.problem.weights, costs.rows());
  std::vector table(costs.rows(), std::vector<double>(costs.rows()));
  for (const Index& client : session->all_clients()) {
    session->source().costs({{&client, 1}, session->all_clients()}, table[client].data());
    for (double& cost : table[client]) cost *= weights[client];
  }
  return table;
}

/// The least loss of any single swap, each summed afresh.
double best_neighbour(const std::vector<std::vector<double>>& table,
                      const std::vector<std::size_t>& medoids) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double best = kInfinity;
  for (const std::size_t closed : medoids) {
    std::vector<double> losses(table.size());
    for (const auto& row : table) {
      double others = kInfinity;
      for (const std::size_t open : medoids)
        others = open == closed ? others : std::min(others, row[open]);
      for (std::size_t site = 0; site < row.size(); ++site)
        losses[site] += std::min(others, row[site]);
    }
    best = std::min(best, std::ranges::min(losses));
  }
  return best;
}

TEST(KMedoids, NoSwapHelpsAfterSwapSearch) {
  for (std::uint64_t seed = 2000; seed < 2000 + problem_count() && !HasFailure(); ++seed) {
    const RandomCosts costs(seed);
    if (costs.rows() * costs.rows() * costs.k() > 10'000'000) continue;
    SCOPED_TRACE(costs.description);
    const KMedoidsResult result =
        fit(costs, {.method = MedoidMethod::swap,
                    .effort = seed % 2 == 0 ? Effort::low : Effort::medium,
                    .init = static_cast<MedoidInit>(seed % 3),
                    .seed = seed});
    ASSERT_EQ(std::set(result.medoids.begin(), result.medoids.end()).size(), costs.k());
    EXPECT_EQ(result.stop_reason, StopReason::converged);
    const auto table = weighted_costs(costs);
    double loss = 0;
    for (std::size_t row = 0; row < costs.rows(); ++row) {
      const double own = table[row][result.medoids[result.labels[row]]];
      for (const std::size_t medoid : result.medoids) ASSERT_LE(own, table[row][medoid]);
      loss += own;
    }
    EXPECT_NEAR(result.inertia, loss, 1e-12 * loss);
    EXPECT_GE(best_neighbour(table, result.medoids), loss * (1 - 1e-10));
  }
}

TEST(KMedoids, GivesTheSameBytesEverywhere) {
  Random random(7);
  std::vector<double> values(2600);
  for (double& value : values) value = random.uniform();
  const auto loss = [&](std::size_t rows, MedoidMethod method) {
    return kmedoids(MatrixView(values.data(), rows, 2),
                    {.n_clusters = 20, .metric = Metric::haversine, .method = method})
        .inertia;
  };
  EXPECT_EQ(loss(600, MedoidMethod::alternate), 0x1.6e1ab93394f36p+5);
  EXPECT_EQ(loss(600, MedoidMethod::swap), 0x1.600a2485fad9ep+5);
  EXPECT_EQ(loss(1300, MedoidMethod::swap), 0x1.8524dbd435818p+6);
}

TEST(KMedoids, CallsAFunctionOnceForEachPair) {
  std::set<std::pair<std::size_t, std::size_t>> asked;
  const auto cost = [&](std::size_t i, std::size_t j) {
    EXPECT_TRUE(asked.emplace(i, j).second);
    const auto place = [](std::size_t row) { return static_cast<int>(row / 20 * 100 + row % 20); };
    return static_cast<double>(std::abs(place(i) - place(j)));
  };
  const KMedoidsResult result = kmedoids(CostMatrix::computed(60, 60, cost), {.n_clusters = 3});
  EXPECT_EQ(result.inertia, 300);
  EXPECT_EQ(result.sizes, (std::vector<std::size_t>{20, 20, 20}));
}

TEST(PMedian, OpensFixedSitesAndProvesItsAnswer) {
  const std::vector<float> costs{0,  6,  19, 40, 1,  5,  18, 39, 5, 1,
                                 14, 35, 6,  0,  13, 34, 20, 14, 1, 20};
  const std::vector<std::size_t> fixed{3};
  const PMedianResult result =
      p_median(CostMatrix({costs.data(), 5, 4}), {.p = 2, .fixed = fixed, .bound = true});
  EXPECT_EQ(result.sites, (std::vector<std::size_t>{1, 3}));
  EXPECT_EQ(result.cost, 26);
  EXPECT_EQ(result.lower_bound, 26);
}

TEST(Sphere, MatchesTheMathLibrary) {
  Random random(0);
  for (int i = 0; i < 2000; ++i) {
    const double latitude = (random.uniform() - 0.5) * std::numbers::pi;
    const double longitude = (random.uniform() - 0.5) * 4 * std::numbers::pi;
    const UnitVector place = unit_vector(latitude, longitude);
    EXPECT_NEAR(place[0], std::cos(latitude) * std::cos(longitude), 5e-16);
    EXPECT_NEAR(place[1], std::cos(latitude) * std::sin(longitude), 5e-16);
    EXPECT_NEAR(place[2], std::sin(latitude), 5e-16);
    const UnitVector pole{0, 0, 1};
    const Chords chords = chords_of(place.data(), pole.data());
    double angle = 0;
    angles_of({&chords, 1}, &angle);
    EXPECT_NEAR(angle, std::numbers::pi / 2 - latitude, 2e-15);
  }
}

}  // namespace
}  // namespace nucleate
