// The public C++ interface. tests/python checks the algorithm's results in more depth.

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <thread>

#include "core/random.hpp"
#include "nucleate/nucleate.hpp"
#include "selftest/random_problem.hpp"

namespace nucleate {
namespace {

template <class T>
MatrixView column(const std::vector<T>& values) {
  return {values.data(), values.size(), 1};
}

std::vector<float> uniform_values(std::size_t count) {
  Random random(count);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.uniform());
  return values;
}

template <class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "no error";
}

TEST(KMeans, SolvesASmallCaseByHand) {
  const std::vector<double> points{0, 2, 10, 14};
  const std::vector<double> start{0, 2};
  const auto result = kmeans(column(points), {.n_clusters = 2, .initial_centers = column(start)});
  EXPECT_EQ(result.centers(0, 0), 1);
  EXPECT_EQ(result.centers(1, 0), 12);
  EXPECT_EQ(result.labels, (std::vector{0, 0, 1, 1}));
  EXPECT_EQ(result.sizes, (std::vector<std::size_t>{2, 2}));
  EXPECT_EQ(result.inertia, 10);
  EXPECT_EQ(result.n_iter, 3);
  EXPECT_EQ(result.stop_reason, StopReason::converged);

  EXPECT_EQ(assign(column(points), result.centers).distances, (std::vector{1.0, 1.0, 2.0, 2.0}));
  std::vector<float> distances(8);
  transform(column(points), result.centers, distances);
  EXPECT_EQ(distances, (std::vector<float>{1, 12, 1, 10, 9, 2, 13, 2}));
}

// The reference implementation's figures on x86-64. Every processor and compiler must match them.
TEST(KMeans, GivesTheSameBytesEverywhere) {
  const auto values = uniform_values(2000 * 21);
  const MatrixView points(values.data(), 2000, 21);
  const auto lloyd = kmeans(points, {.n_clusters = 37, .seed = 5, .algorithm = Algorithm::lloyd});
  EXPECT_EQ(lloyd.inertia, 0x1.3e6d51fbbdcebp+11);
  EXPECT_EQ(lloyd.n_iter, 29);
  const auto more = uniform_values(5000 * 21);
  EXPECT_EQ(kmeans({more.data(), 5000, 21}, {.n_clusters = 37, .seed = 5}).inertia,
            0x1.93088ce31bf2ap+12);
  EXPECT_EQ(kmeans({more.data(), 5000, 21}, {.n_clusters = 3, .seed = 5}).inertia,
            0x1.00a0cdaa6a096p+13);
}

TEST(KMeans, IgnoresAndRestoresTheCallersRoundingMode) {
  const auto values = uniform_values(2000 * 21);
  const auto fit = [&] { return kmeans({values.data(), 2000, 21}, {.n_clusters = 37}).inertia; };
  const double expected = fit();
  std::fesetround(FE_UPWARD);
  const double actual = fit();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(actual, expected);
}

TEST(KMeans, AgreesWithItselfAfterAnyStop) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const testing::Problem problem(seed);
    SCOPED_TRACE(problem.description);
    const auto result = kmeans(problem.points, problem.options);
    EXPECT_EQ(predict(problem.points, result.centers), result.labels);
    EXPECT_EQ(inertia(problem.points, result.centers, problem.weights), result.inertia);
  }
}

TEST(KMeans, GivesTheSameBytesUnderAnyBudgetItAccepts) {
  const auto values = uniform_values(3000 * 40);
  const MatrixView points(values.data(), 3000, 40);
  KMeansOptions options{.n_clusters = 200, .max_iter = 6, .execution = {.n_threads = 3}};
  for (const auto& [algorithm, least] :
       {std::pair(Algorithm::lloyd, 800), {Algorithm::automatic, 1200}}) {
    options.algorithm = algorithm;
    options.execution.max_memory = 0;
    const auto expected = kmeans(points, options);
    for (const std::size_t more : {0, 200, 400, 1200}) {
      options.execution.max_memory = (least + more) << 10;
      const auto result = kmeans(points, options);
      EXPECT_TRUE(result.centers == expected.centers);
      EXPECT_EQ(result.labels, expected.labels);
    }
  }
  options.execution.max_memory = 1000;
  EXPECT_TRUE(error_of([&] { kmeans(points, options); }).starts_with("max_memory is 1000 bytes"));
}

TEST(KMeans, DoesNotCountTheResultAgainstTheBudget) {
  const auto values = uniform_values(100'000);
  const MatrixView centers(values.data(), 3, 1);
  const Execution tight{.max_memory = 100'000};
  EXPECT_EQ(predict(column(values), centers, tight), predict(column(values), centers));
  EXPECT_THROW(inertia(column(values), centers, {}, tight), std::invalid_argument);
}

TEST(KMeans, RunsFromSeveralThreadsAtOnce) {
  const auto values = uniform_values(3000 * 20);
  const auto fit = [&] {
    return kmeans({values.data(), 3000, 20}, {.n_clusters = 40, .execution = {.n_threads = 3}})
        .labels;
  };
  const auto expected = fit();
  std::vector<std::jthread> callers(4);
  for (auto& caller : callers) caller = std::jthread([&] { EXPECT_EQ(fit(), expected); });
}

TEST(KMeans, StopsWhenTheProgressCallbackThrows) {
  struct Cancelled {};
  const auto values = uniform_values(2000 * 8);
  const Execution cancelling{.on_progress = [](const Progress&) { throw Cancelled(); }};
  EXPECT_THROW(kmeans({values.data(), 2000, 8}, {.n_init = 1'000'000, .execution = cancelling}),
               Cancelled);
}

TEST(KMeans, NamesWhatIsWrongWithItsInput) {
  const std::vector<double> good{1, 2, 3, 4};
  const std::vector<double> bad{1, 2, 3, NAN};
  EXPECT_EQ(error_of([&] { kmeans({bad.data(), 2, 2}, {.n_clusters = 1}); }),
            "there is a NaN at row 1, column 1 of the data (counting from 0)");
  EXPECT_EQ(error_of([&] { predict(column(good), column(bad)); }),
            "there is a NaN at row 3, column 0 of the centres (counting from 0)");
  EXPECT_EQ(error_of([&] { kmeans({good.data(), 0, 2}); }), "there are no rows in the data");
  EXPECT_EQ(error_of([&] { kmeans({good.data(), 2, 2, 1}); }),
            "the stride of the data is 1, less than its 2 columns");
  EXPECT_EQ(error_of([&] { kmeans({good.data(), 2, 2}, {.n_clusters = 1, .weights = good}); }),
            "there are 4 weights for 2 rows");
  EXPECT_EQ(error_of([&] { predict({good.data(), 2, 2}, column(good)); }),
            "the data has 2 columns but the centres have 1");
  std::vector<double> out(3);
  EXPECT_EQ(error_of([&] { transform(column(good), column(good), out); }),
            "the output holds 3 values, not 4 x 4");
}

}  // namespace
}  // namespace nucleate
