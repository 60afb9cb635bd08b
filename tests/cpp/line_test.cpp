// One column: the sort, and the optimum against plain dynamic programming.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/sorting.hpp"
#include "nucleate/kmeans.hpp"
#include "selftest/random_problem.hpp"

namespace nucleate {
namespace {

using testing::below;

double value_of(std::size_t kind, Random& random) {
  switch (kind % 6) {
    case 0:
      return random.uniform();
    case 1:
      return static_cast<double>(below(random, 40));
    case 2:
      return std::ldexp(random.uniform() - 0.5, static_cast<int>(below(random, 400)) - 200);
    case 3:
      return random.uniform() + 1e9 * static_cast<double>(below(random, 3));
    case 4:
      return below(random, 2) == 0 ? 0.0 : -0.0 + 1 / (random.uniform() + 1e-9);
    default:
      return static_cast<double>(below(random, 7)) + random.uniform() / 8;
  }
}

TEST(Sorting, IsStableOnAnySpread) {
  Workers workers({.n_threads = 3}, 100);
  for (std::size_t seed = 0; seed < 18; ++seed) {
    Random random(seed);
    std::vector<Keyed> items(seed < 12 ? below(random, 300) : 20'000);
    for (std::size_t row = 0; row < items.size(); ++row) items[row] = {value_of(seed, random), row};
    std::vector<Keyed> expected = items;
    std::ranges::stable_sort(expected, {}, &Keyed::key);
    sort_by_key(items, workers);
    EXPECT_TRUE(std::ranges::equal(items, expected, {}, &Keyed::row, &Keyed::row)) << seed;
  }
}

/// `values` are in rising order.
double least_loss(const std::vector<double>& values, const std::vector<double>& weights,
                  std::size_t k) {
  const std::size_t n = values.size();
  std::vector totals(k + 1, std::vector(n + 1, std::numeric_limits<double>::infinity()));
  for (auto& row : totals) row[0] = 0;
  for (std::size_t end = 1; end <= n; ++end) {
    double weight = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t begin = end; begin-- > 0;) {
      const double offset = values[begin] - values[end - 1];
      weight += weights[begin];
      sum += weights[begin] * offset;
      squares += weights[begin] * offset * offset;
      for (std::size_t c = 1; c <= k; ++c) {
        totals[c][end] =
            std::min(totals[c][end], totals[c - 1][begin] + (squares - sum * sum / weight));
      }
    }
  }
  return totals[k][n];
}

TEST(Line, ReachesTheOptimum) {
  for (std::size_t seed = 0; seed < 240; ++seed) {
    Random random(seed);
    const bool is_long = seed >= 228;  // So that a coarse line gives the first price.
    std::vector<double> values(is_long ? 1100 : 2 + below(random, 90));
    for (double& value : values) value = value_of(seed, random);
    std::ranges::sort(values);
    std::vector<double> weights(values.size(), 1);
    for (double& weight : weights) weight += seed % 4 == 0 ? 50 * random.uniform() : 0;
    const std::size_t k = 2 + below(random, is_long ? 3 : values.size() - 1);
    const double optimum = least_loss(values, weights, k);
    const MatrixView column(values.data(), values.size(), 1);
    EXPECT_NEAR(kmeans(column, {.n_clusters = k, .weights = weights}).inertia, optimum,
                1e-8 * optimum)
        << "seed " << seed;
  }
}

// Even spacing makes many counts best at the same price.
TEST(Line, ReachesTheOptimumAmongTies) {
  std::vector<double> values(48);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  const std::vector<double> ones(values.size(), 1);
  for (std::size_t k = 1; k <= values.size(); ++k) {
    const MatrixView column(values.data(), values.size(), 1);
    EXPECT_NEAR(kmeans(column, {.n_clusters = k}).inertia, least_loss(values, ones, k), 1e-9) << k;
  }
}

}  // namespace
}  // namespace nucleate
