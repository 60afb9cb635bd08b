// The default algorithm. Nothing settles a sketch's scores, so each instruction set must give the
// very same ones.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/typed_rows.hpp"
#include "kmeans/search/sweeps.hpp"
#include "nucleate/assign.hpp"
#include "nucleate/kmeans.hpp"
#include "selftest/random_problem.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

Matrix skewed_rows(std::size_t rows, std::size_t cols) {
  Matrix points(ElementType::float32, rows, cols);
  Random random(cols);
  std::generate_n(mutable_row_of<float>(points, 0), rows * cols,
                  [&] { return static_cast<float>(random.uniform() * random.uniform()); });
  return points;
}

void expect_the_same_everywhere(MatrixView points, KMeansOptions options) {
  options.execution = {"cpu", 1};
  const KMeansResult expected = kmeans(points, options);
  if (options.size_max == 0) {
    EXPECT_EQ(expected.labels, predict(points, expected.centers, {"reference"}, options.metric));
    EXPECT_EQ(expected.inertia,
              inertia(points, expected.centers, options.weights, {"reference"}, options.metric));
  }
  EXPECT_LE(expected.n_iter, options.max_iter);
  std::size_t turn = options.seed;
  for (const cpu::Kernels* kernels : cpu::usable_kernels()) {
    // Any budget leaves a search from seeds without its cache.
    options.execution = {std::string("cpu:") + kernels->name, 1 + turn % 3, turn % 2 << 30};
    ++turn;
    const KMeansResult actual = kmeans(points, options);
    EXPECT_TRUE(actual.centers == expected.centers) << kernels->name;
    EXPECT_EQ(actual.labels, expected.labels) << kernels->name;
  }
}

TEST(Search, IsExactAndRepeatableOnHardInputs) {
  for (std::uint64_t seed = 0; seed < problem_count() / 2 && !HasFailure(); ++seed) {
    const testing::Problem problem(seed + 3'000'000);
    SCOPED_TRACE(problem.description);
    const std::size_t k = problem.options.n_clusters;
    KMeansOptions options{.n_clusters = k,
                          .max_iter = 2 + seed % 20,
                          .seed = seed,
                          .effort = seed % 2 == 0 ? Effort::low : Effort::medium,
                          .weights = problem.weights};
    if (seed % 5 == 0) options.size_max = problem.points.rows() / k + 1;
    if (seed % 7 == 0 && problem.points(0, 0) != 0 && problem.weights.empty())
      options.metric = Metric::cosine;
    expect_the_same_everywhere(problem.points, options);
  }
}

TEST(Search, IsRepeatableWithCellsAndStages) {
  expect_the_same_everywhere(skewed_rows(2500, 70), {.n_clusters = 210, .effort = Effort::low});
  expect_the_same_everywhere(skewed_rows(2500, 3), {.n_clusters = 310, .effort = Effort::low});
  expect_the_same_everywhere(skewed_rows(9000, 17), {.n_clusters = 4, .size_max = 2260});
}

class Moves : public ::testing::TestWithParam<bool> {};

TEST_P(Moves, ChangeTheLossByWhatWasForeseen) {
  Matrix points = skewed_rows(200, 5);
  const bool is_spherical = GetParam();
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const std::span values(mutable_row_of<float>(points, row), 5);
    const float length =
        std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0F));
    for (float& value : values) value /= length;
  }
  Selection selection{points, std::vector<std::size_t>(200), std::vector<float>(200, 0.5F)};
  std::ranges::iota(selection.rows, 0);
  std::fill_n(selection.weights.begin(), 100, 1.5F);
  Workers workers({});
  Sketch sketch(selection, {Sketch::Form::floats, device_named("cpu"), true, is_spherical},
                workers);
  ASSERT_TRUE(sketch.extend(200));
  search::Partition partition(sketch, 20);
  partition.grow(200);
  for (std::uint32_t row = 0; row < 200; ++row)
    partition.move(row, static_cast<std::int32_t>(row % 20));
  partition.commit();
  for (std::uint32_t row = 0; row < 200; row += 3) {
    const double before = partition.loss();
    partition.outlook(row).rival = static_cast<std::int32_t>((row + 7) % 20);
    const double foreseen = partition.try_move(row, 1e9);
    partition.commit();
    EXPECT_NEAR(partition.loss() - before, foreseen, 1e-5);
  }
  for (int pass = 0; pass < 5; ++pass) {
    const double before = partition.loss();
    search::sweep(partition, {});
    EXPECT_LE(partition.loss(), before + 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(, Moves, ::testing::Bool());

}  // namespace
}  // namespace nucleate
