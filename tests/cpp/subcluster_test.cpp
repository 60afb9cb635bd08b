// Batches and subclustering give the reference's bytes on any threads, for the hardest inputs.

#include <gtest/gtest.h>

#include "core/typed_rows.hpp"
#include "nucleate/nucleate.hpp"
#include "selftest/random_problem.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

void expect_same(const KMeansResult& actual, const KMeansResult& expected) {
  EXPECT_EQ(actual.centers, expected.centers);
  EXPECT_EQ(actual.labels, expected.labels);
  EXPECT_EQ(actual.inertia, expected.inertia);
  EXPECT_EQ(actual.n_iter, expected.n_iter);
}

TEST(Subcluster, EqualsTheReference) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const testing::Problem problem(seed);
    SCOPED_TRACE(problem.description);
    Random random(seed);
    SubclusterOptions options{
        .n_clusters = problem.options.n_clusters,
        .compression = {testing::pick(random, {Scheme::equal, Scheme::unequal}),
                        testing::pick<std::size_t>(random, {0, 3, 6, 2000}),
                        testing::pick(random, {1.0, 2.5, 5.0, 1e9}),
                        testing::pick(random, {Metric::euclidean, Metric::manhattan})},
        .refine = seed % 4 == 0,
        .max_iter = 10,
        .seed = seed,
        .weights = problem.weights,
        .execution = {.device = "reference", .n_threads = 1}};
    const SubclusterResult expected = subcluster(problem.points, options);
    EXPECT_EQ(expected.labels, predict(problem.points, expected.centers));
    EXPECT_EQ(expected.inertia, inertia(problem.points, expected.centers, problem.weights));
    options.execution = {.n_threads = 3};
    expect_same(subcluster(problem.points, options), expected);
  }
}

TEST(Batch, GivesEachProblemItsOwnResult) {
  const testing::Problem first(1);
  const testing::Problem second(12);
  const std::vector problems{first.points, slice(first.points, 1, 4), second.points};
  const KMeansOptions options{.n_clusters = 3, .seed = 7, .execution = {.n_threads = 2}};
  const std::vector<KMeansResult> results = kmeans_batch(problems, options);
  ASSERT_EQ(results.size(), problems.size());
  for (std::size_t i = 0; i < problems.size(); ++i)
    expect_same(results[i], kmeans(problems[i], options));
}

}  // namespace
}  // namespace nucleate
