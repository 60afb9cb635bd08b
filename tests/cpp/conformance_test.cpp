// Every fast path must equal the reference implementation, byte for byte.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "backend/cpu/cpu_session.hpp"
#include "backend/cpu/instruction_sets.hpp"
#include "backend/cpu/kernels/box_kernels.hpp"
#include "backend/reference/reference_session.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/restarts.hpp"
#include "selftest/random_problem.hpp"
#include "sets_under_test.hpp"

namespace nucleate {
namespace {

using cpu::Method;
using testing::Problem;

struct Path {
  std::string description;
  std::size_t threads;
  std::function<std::unique_ptr<Session>(const Job&, Workers&)> open;
  bool reads_rows = false;  ///< Through a reader, and not in place.
};

const Path kReference{"reference", 1, reference::open_session};

/// The plan's own choice, each method with a random choice of caches, and trees of several depths.
std::vector<Path> paths(const InstructionSet& set, std::size_t cols, std::uint64_t seed) {
  if (set.kernels == nullptr) {
    const std::string device = trial_of(set, seed);
    return {{device, 2,
             [=](const Job& job, Workers& workers) { return open_session(job, device, workers); },
             seed % 3 == 0}};
  }
  const cpu::Kernels& kernels = *set.kernels;
  std::vector methods{Method::pairs, Method::lanes, Method::product_lanes, Method::product_lanes,
                      Method::float_panels};
  if (kernels.code_sizes != nullptr) methods.insert(methods.end(), 2, Method::code_panels);
  Random random(seed);
  std::vector<Path> all;
  const auto add = [&](const std::string& name, const cpu::Overrides& overrides) {
    const std::size_t threads = std::array{1, 2, 3, 8}[(seed + all.size()) % 4];
    const bool reads_rows = (seed + all.size()) % 3 == 0;
    all.push_back({concat(name, ", ", threads, " threads", reads_rows ? ", a reader" : ""), threads,
                   [&kernels, overrides](const Job& job, Workers& workers) {
                     return cpu::open_session(job, kernels, workers, overrides);
                   },
                   reads_rows});
  };
  add("the plan", {});
  for (const Method method : methods) {
    const std::uint64_t bits = random.next();
    add(concat("method ", static_cast<int>(method), ", caches ", bits & 255),
        {.method = method,
         .max_groups = std::array{0, 2, 3, 99, 99, 99, 99, 99}[bits & 7],
         .cache_codes = (bits & 8) != 0,
         .use_cohorts = method == Method::product_lanes && (bits & 24) != 0,
         .keep_history = (bits & 16) != 0,
         .share_sums = (bits & 32) != 0,
         .node_rows = 0,
         .hubs = std::array{0, 1, 7, 40}[bits >> 6 & 3]});
  }
  for (const std::size_t node_rows : {4, 32, 256}) {
    if (cols > cpu::kMaxTreeCols) break;
    add(concat("nodes of ", node_rows),
        {.share_sums = random.next() % 2 == 0, .node_rows = node_rows});
  }
  return all;
}

/// Threads are used for a hundredth of the usual work, so that small problems are split up.
Workers eager_workers(const Path& path) {
  return Workers({.n_threads = path.threads}, Workers::kWorthAThread / 100);
}

class Copier final : public RowReader {
 public:
  explicit Copier(MatrixView rows)
      : RowReader(rows.type(), rows.rows(), rows.cols(), size_of(rows.type())), rows_(rows) {}

  const void* read(std::size_t first, std::size_t count, void* room) const override {
    copy_rows(slice(rows_, first, count), type(), room);
    return room;
  }
  MatrixView on(const Path& path) const { return path.reads_rows ? view() : rows_; }

 private:
  MatrixView rows_;
};

KMeansResult fit(MatrixView points, const KMeansOptions& options, const Path& path) {
  const Copier copier(points);
  const Weights weights(options.weights, points.rows());
  const Job job{copier.on(path), weights, Purpose::fit, options.n_clusters, points.type(), 0};
  Workers workers = eager_workers(path);
  return best_of_restarts(job, options, path.open(job, workers).get(), workers);
}

void expect_same(const KMeansResult& actual, const KMeansResult& expected) {
  const std::size_t bytes =
      expected.centers.floats().size_bytes() + expected.centers.doubles().size_bytes();
  EXPECT_EQ(std::memcmp(actual.centers.data(), expected.centers.data(), bytes), 0);
  EXPECT_EQ(actual.labels, expected.labels);
  EXPECT_EQ(actual.inertia, expected.inertia);
  EXPECT_EQ(actual.n_iter, expected.n_iter);
  EXPECT_EQ(actual.stop_reason, expected.stop_reason);
}

struct Answers {
  std::vector<std::int32_t> labels;
  std::vector<double> distances;
  double loss;
  Matrix all_distances;
};

Answers query(const Problem& problem, const Path& path) {
  const auto type = std::max(problem.points.type(), problem.centers.type());
  const Matrix centers(type, problem.centers);
  const Weights weights(problem.weights, problem.points.rows());
  const Copier copier(problem.points);
  const Job job{copier.on(path), weights, Purpose::query, centers.rows(), type, 0};
  Workers workers = eager_workers(path);
  const auto session = path.open(job, workers);
  Matrix all(problem.points.type(), problem.points.rows(), centers.rows());
  session->all_distances(centers, all.data(), all.type());
  session->assign(centers);
  std::vector<double> distances(problem.points.rows());
  session->write_distances(centers, distances.data());
  const double loss = session->loss(centers).value();
  return {session->take_labels(), distances, loss, all};
}

double worst_ulps(MatrixView actual, MatrixView expected) {
  const double ulp = expected.type() == ElementType::float32 ? 0x1p-23 : 0x1p-52;
  double worst = 0;
  for (std::size_t i = 0; i < expected.rows(); ++i) {
    for (std::size_t j = 0; j < expected.cols(); ++j) {
      if (actual(i, j) == expected(i, j)) continue;
      const double error = std::abs(actual(i, j) / expected(i, j) - 1) / ulp;
      if (!(error <= worst)) worst = error;
      if (std::isnan(error)) return error;
    }
  }
  return worst;
}

class Conformance : public ::testing::TestWithParam<InstructionSet> {};

TEST_P(Conformance, FitsEqualTheReference) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const Problem problem(seed);
    const KMeansResult expected = fit(problem.points, problem.options, kReference);
    for (const Path& path : paths(GetParam(), problem.points.cols(), seed)) {
      SCOPED_TRACE(problem.description + "; " + path.description);
      expect_same(fit(problem.points, problem.options, path), expected);
    }
  }
}

TEST_P(Conformance, QueriesEqualTheReference) {
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const Problem problem(seed + 1'000'000);
    const Answers expected = query(problem, kReference);
    for (const Path& path : paths(GetParam(), problem.points.cols(), seed)) {
      SCOPED_TRACE(problem.description + "; " + path.description);
      const Answers actual = query(problem, path);
      EXPECT_EQ(actual.labels, expected.labels);
      EXPECT_EQ(actual.distances, expected.distances);
      EXPECT_EQ(actual.loss, expected.loss);
      EXPECT_LE(worst_ulps(actual.all_distances, expected.all_distances), 4);
    }
  }
}

TEST_P(Conformance, RanksEqualTheReference) {
  if (GetParam().kernels == nullptr) GTEST_SKIP() << "ranks are left to the CPU";
  for (std::uint64_t seed = 0; seed < problem_count() && !HasFailure(); ++seed) {
    const Problem problem(seed + 2'000'000);
    const Matrix centers(std::max(problem.points.type(), problem.centers.type()), problem.centers);
    if (centers.rows() == 1) continue;
    const Weights none;
    Job job{problem.points, none, Purpose::query, centers.rows(), centers.type(), 0};
    job.top = seed % 4 == 0 ? centers.rows() : std::min(2 + seed % 7, centers.rows());
    const auto rank = [&](const Path& path) {
      Workers workers = eager_workers(path);
      std::vector<std::int32_t> labels(problem.points.rows() * job.top);
      std::vector<double> distances(labels.size());
      path.open(job, workers)->rank(centers, labels.data(), distances.data());
      return std::pair(labels, distances);
    };
    const auto expected = rank(kReference);
    for (const Path& path : paths(GetParam(), problem.points.cols(), seed)) {
      EXPECT_EQ(rank(path), expected) << problem.description << "; " << path.description;
    }
  }
}

// Small problems converge before the stamps run out, and fill only one batch.
TEST_P(Conformance, LongRunsEqualTheReference) {
  for (const std::size_t cols : {2, 9}) {
    Matrix points(ElementType::float32, 5000, cols);
    Random random(cols);
    std::generate_n(mutable_row_of<float>(points, 0), points.rows() * cols,
                    [&] { return static_cast<float>(random.uniform() * random.uniform()); });
    const KMeansOptions options{.n_clusters = 50,
                                .init = Init::random,
                                .n_init = 1,
                                .max_iter = 40,
                                .tol = 0,
                                .algorithm = Algorithm::lloyd};
    const KMeansResult expected = fit(points, options, kReference);
    ASSERT_GT(expected.n_iter, cpu::kStamps + 5);
    for (const Path& path : paths(GetParam(), cols, cols)) {
      SCOPED_TRACE(path.description);
      expect_same(fit(points, options, path), expected);
    }
  }
}

// Enough rows for a crown, several branches, and grids within grids.
TEST_P(Conformance, DeepTreesEqualTheReference) {
  for (const std::size_t cols : {1, 3}) {
    Matrix points(ElementType::float64, 12'000, cols);
    Random random(cols);
    std::generate_n(mutable_row_of<double>(points, 0), points.rows() * cols, [&] {
      const double value = std::ldexp(random.uniform(), -static_cast<int>(random.next() % 60));
      return random.next() % 3 == 0 ? 0.5 : value;
    });
    const KMeansOptions options{
        .n_clusters = 24, .max_iter = 6, .tol = 0, .algorithm = Algorithm::lloyd};
    const KMeansResult expected = fit(points, options, kReference);
    for (const Path& path : paths(GetParam(), cols, cols)) {
      if (path.description.starts_with("method")) continue;
      SCOPED_TRACE(path.description);
      expect_same(fit(points, options, path), expected);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Conformance, ::testing::ValuesIn(sets_under_test()),
                         [](const auto& test) { return test.param.name; });

#ifdef __aarch64__
TEST(Arm, UsesTheDotProductUnderEmulation) {
  if (std::getenv("NUCLEATE_TEST_EXPECT_SET") == nullptr)
    GTEST_SKIP() << "the processor is unknown";
  EXPECT_STREQ(cpu::usable_kernels().front()->name, std::getenv("NUCLEATE_TEST_EXPECT_SET"));
}
#endif

}  // namespace
}  // namespace nucleate
