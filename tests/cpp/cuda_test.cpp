// The CUDA back end on the stand-in: what it moves, and how it fails. The conformance tests cover
// what it computes.

#include <gtest/gtest.h>

#include "backend/gpu_memory.hpp"
#include "controls.hpp"
#include "device_fixtures.hpp"

namespace nucleate {
namespace {

class Cuda : public ::testing::Test {
  void SetUp() override { stand_in_reset(kAmple, 0); }
  void TearDown() override {
    EXPECT_EQ(stand_in_counts().live_objects, 0);
    stand_in_reset(kAmple, 0);
  }
};

TEST_F(Cuda, PassesTheSelfTest) {
  const SelfTestResult result = selftest({"cuda"}, 24);
  EXPECT_EQ(result.device, "cuda:0");
  EXPECT_GT(result.checks, 100);
  EXPECT_EQ(result.failures, std::vector<std::string>{});
}

TEST_F(Cuda, AutoKeepsHostRowsOnTheCpu) {
  EXPECT_EQ(fit(uniform(50, 3), 2, {}).device, "cpu");
  EXPECT_EQ(stand_in_counts().calls, 0);
}

TEST_F(Cuda, RowsGoUpOnceAndOnlyWhatMovedIsScored) {
  const Matrix points = uniform(2000, 24);
  const KMeansResult result = fit(points, 128, {"cuda"});
  const StandInCounts counts = stand_in_counts();
  EXPECT_EQ(result.labels, fit(points, 128, {"cpu"}).labels);
  const std::size_t center_bytes = 128 * 24 * sizeof(float);
  EXPECT_GT(result.n_iter, 8);
  EXPECT_LT(counts.bytes_up, points.floats().size_bytes() + 3 * center_bytes);
  EXPECT_LT(counts.multiplications, result.n_iter * 2000 * 128 * 64 * 9 / 10);
  EXPECT_LT(counts.launches, 16 * result.n_iter);
}

TEST_F(Cuda, EveryDepthAndSeveralSegmentsGiveTheCpusLabels) {
  for (const std::size_t cols : {100, 129, 256, 257}) {
    const Matrix points = uniform(70, cols);
    const Matrix centers = uniform(1100, cols);
    EXPECT_EQ(predict(points, centers, {"cuda"}), predict(points, centers, {"cpu"})) << cols;
  }
}

TEST_F(Cuda, CosineMeansAreTheCpusBytes) {
  const Matrix points = uniform(600, 20);
  KMeansOptions options{.n_clusters = 12, .algorithm = Algorithm::lloyd, .metric = Metric::cosine};
  const KMeansResult expected = kmeans(points, options);
  options.execution.device = "cuda";
  EXPECT_GT(expected.n_iter, 4);
  EXPECT_EQ(kmeans(points, options).centers, expected.centers);
}

TEST_F(Cuda, MedoidsShareOneCopyOfTheRows) {
  const Matrix points = uniform(1500, 200);
  kmedoids(
      points,
      {.n_clusters = 4, .method = MedoidMethod::alternate, .max_iter = 1, .execution = {"cuda"}});
  EXPECT_GT(stand_in_counts().bytes_up, points.floats().size_bytes());
  EXPECT_LT(stand_in_counts().bytes_up, points.floats().size_bytes() * 3 / 2);
}

TEST_F(Cuda, ABatchSharesItsLaunches) {
  const Matrix points = uniform(60, 2);
  const auto launches = [&](std::size_t count) {
    stand_in_reset(kAmple, 0);
    kmeans_batch(std::vector<MatrixView>(count, points), {.n_clusters = 5, .execution = {"cuda"}});
    return stand_in_counts().launches;
  };
  EXPECT_EQ(launches(40), launches(1));
}

TEST_F(Cuda, RowsOnTheCardStayThere) {
  const Matrix points = uniform(3000, 64);
  const std::size_t bytes = points.floats().size_bytes();
  const auto memory = allocate_on_gpu(0, bytes);
  copy_with_gpu(0, memory.get(), points.data(), bytes);
  stand_in_reset(kAmple, 0);
  const KMeansResult result =
      fit(MatrixView(memory.get(), points.type(), 3000, 64).on_gpu(0), 4, {}, 3);
  EXPECT_EQ(result.device, "cuda:0");
  EXPECT_EQ(result.centers, fit(points, 4, {}, 3).centers);
  EXPECT_LT(stand_in_counts().bytes_up + stand_in_counts().bytes_down, bytes / 5);
}

TEST_F(Cuda, RowsStreamThroughASmallCardOrBudget) {
  const Matrix points = uniform(9000, 64);
  const Matrix expected = fit(points, 6, {"cpu"}, 2).centers;
  constexpr std::size_t kSmall = 1'900'000;
  EXPECT_EQ(fit(points, 6, {.device = "cuda", .max_memory = kSmall}, 2).centers, expected);
  EXPECT_LE(stand_in_counts().peak_bytes, kSmall);
  stand_in_reset(kSmall, 0);
  EXPECT_EQ(fit(points, 6, {"cuda"}, 2).centers, expected);
}

TEST_F(Cuda, SaysWhyADeviceCannotBeUsed) {
  const Matrix points = uniform(100, 2);
  EXPECT_EQ(failure_of([&] { fit(points, 2, {"cuda:1"}); }),
            "device 'cuda:1' is not available: Stand-in is sm_70, and sm_80 is needed");
  EXPECT_EQ(failure_of([&] { fit(points, 2, {"cuda:2"}); }),
            "device 'cuda:2' is not available: CUDA sees 2 devices");
  stand_in_reset(1000, 0);
  EXPECT_TRUE(failure_of([&] { fit(points, 2, {"cuda"}); }).starts_with("cuda:0 is out of memory"));
}

TEST_F(Cuda, AFailureAtAnyCallIsReportedAndLeaksNothing) {
  const Matrix points = uniform(24, 12);
  const Execution execution{"cuda:0/streamed"};
  const auto run = [&] {
    subcluster(points, {.n_clusters = 2,
                        .compression = {Scheme::equal, 3, 4},
                        .max_iter = 2,
                        .execution = execution});
    return kmedoids(points,
                    {.n_clusters = 2, .effort = Effort::low, .max_iter = 1, .execution = execution})
        .medoids;
  };
  const auto expected = run();
  stand_in_reset(kAmple, 0);
  run();
  for (std::size_t call = stand_in_counts().calls; call > 0; --call) {
    stand_in_reset(kAmple, call);
    ASSERT_NE(failure_of(run).find("could not"), std::string::npos) << "call " << call;
    ASSERT_EQ(stand_in_counts().live_objects, 0) << "call " << call;
  }
  EXPECT_EQ(run(), expected);
}

TEST_F(Cuda, ACancelledBatchStopsAllItsThreads) {
  const Matrix points = uniform(400, 2);
  const KMeansOptions options{.n_clusters = 5,
                              .n_init = 1'000'000,
                              .execution = {.device = "cuda", .on_progress = [](const Progress&) {
                                              throw std::runtime_error("stop");
                                            }}};
  EXPECT_EQ(failure_of([&] { kmeans_batch(std::vector<MatrixView>(9, points), options); }), "stop");
}

}  // namespace
}  // namespace nucleate
