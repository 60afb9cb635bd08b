// Rows in any form give the results of a plain copy.

#include <array>
#include <cmath>
#include <numeric>

#include "nucleate/nucleate.hpp"
#include "same_results.hpp"
#include "selftest/random_costs.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

/// With a limit, however wide, small inputs are not copied.
const Execution kInPlace{.max_memory = 1 << 30};

TEST(StoredRows, ReadEveryHalf) {
  std::vector<std::uint16_t> bits(1 << 16);
  std::ranges::iota(bits, 0);
  const Matrix adjacent(ElementType::float32, StoredRows(bits.data(), Storage::float16, 256, 256));
  const Matrix transposed(ElementType::float32,
                          StoredRows(bits.data(), Storage::float16, 256, 256, {2, 512}));
  for (const int word : bits) {
    const int exponent = word >> 10 & 31;
    double size =
        std::ldexp((exponent == 0 ? 0 : 1024) + (word & 1023), std::max(exponent, 1) - 25);
    if (exponent == 31) size = (word & 1023) == 0 ? INFINITY : NAN;
    for (const double value :
         {adjacent(word / 256, word % 256), transposed(word % 256, word / 256)}) {
      ASSERT_TRUE(std::isnan(size) ? std::isnan(value) : value == (word >> 15 == 0 ? size : -size))
          << word;
    }
  }
}

TEST(JoinedRows, GiveEveryFitThePlainResult) {
  for (std::uint64_t seed = 0; seed < problem_count() / 2 && !HasFailure(); ++seed) {
    const testing::RandomCosts costs(seed);
    const auto* rows = std::get_if<RowCosts>(&costs.input);
    if (rows == nullptr || costs.rows() < 2) continue;
    SCOPED_TRACE(costs.description);
    const auto halves_of = [](MatrixView points) {
      const std::size_t half = points.rows() / 2;
      return std::vector{slice(points, 0, half), {}, slice(points, half, points.rows() - half)};
    };
    const KMedoidsOptions medoids{
        .n_clusters = costs.k(),
        .metric = costs.distance.metric,
        .method = seed % 2 == 0 ? MedoidMethod::alternate : MedoidMethod::swap,
        .effort = Effort::low,
        .execution = kInPlace};
    expect_same_fit(kmedoids(JoinedRows(halves_of(rows->clients)), medoids),
                    kmedoids(rows->clients, medoids));
    const MatrixView points = costs.problem.points;
    const KMeansOptions means{.n_clusters = costs.k(), .execution = kInPlace};
    expect_same_fit(kmeans(JoinedRows(halves_of(points)), means), kmeans(points, means));
  }
}

// Ties, and offsets at which rounding decides the reference's order.
TEST(SparseRows, SkipNoRowThatTheReferenceMoves) {
  constexpr std::int32_t kCols = 6;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const double offset = std::array{0.0, 1e3, 1e7, 1e9}[seed % 4];
    std::vector<std::int64_t> starts{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;
    while (starts.size() <= 600) {
      for (std::int32_t col = 0; col < kCols; ++col) {
        if (col > 0 && random.uniform() > 0.4) continue;
        const double value = 5 * random.uniform();
        columns.push_back(col);
        values.push_back((col == 0 ? offset : 0) + (seed % 3 == 0 ? std::ceil(value) : value));
      }
      starts.push_back(std::ssize(columns));
    }
    const SparseRows rows(starts, columns, values.data(), ElementType::float64, kCols);
    KMeansOptions options{
        .n_clusters = 1 + seed % 11, .n_init = 2, .max_iter = 30, .tol = 0, .seed = seed};
    const KMeansResult actual = kmeans(rows, options);
    options.execution = {"reference"};
    expect_same_fit(actual, kmeans(rows, options));
  }
}

TEST(SparseRows, FitTheSameOnEveryInstructionSet) {
  constexpr std::int32_t kCols = 90;
  Random random(0);
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  while (starts.size() <= 400) {
    for (std::int32_t col = 0; col < kCols; ++col) {
      if (random.uniform() > 0.05) continue;
      columns.push_back(col);
      values.push_back(random.uniform() - 0.3);
    }
    starts.push_back(std::ssize(columns));
  }
  const SparseRows rows(starts, columns, values.data(), ElementType::float64, kCols);
  for (const std::size_t k : {2, 13, 150}) {
    const KMeansResult expected = kmeans(rows, {.n_clusters = k, .execution = {"reference"}});
    EXPECT_NEAR(expected.inertia, inertia(Matrix(rows.type(), rows), expected.centers), 1e-10);
    for (const std::string& set : instruction_sets()) {
      expect_same_fit(kmeans(rows, {.n_clusters = k, .execution = {"cpu:" + set}}), expected);
    }
  }
  columns[1] = columns[0];
  EXPECT_THROW(SparseRows(starts, columns, values.data(), rows.type(), kCols),
               std::invalid_argument);
  EXPECT_THROW(SparseRows(starts, std::span(columns).first(9), values.data(), rows.type(), kCols),
               std::invalid_argument);
}

}  // namespace
}  // namespace nucleate
