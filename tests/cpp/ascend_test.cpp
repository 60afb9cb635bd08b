// The Ascend back end on the stand-in: what it moves, and how it fails. The conformance tests cover
// what it computes.

#include <gtest/gtest.h>

#include "acl_stand_in.h"
#include "device_fixtures.hpp"

namespace nucleate {
namespace {

class Ascend : public ::testing::Test {
  void SetUp() override { npu_stand_in_reset(kAmple, 0); }
  void TearDown() override {
    EXPECT_EQ(npu_stand_in_counts().live_objects, 0);
    EXPECT_EQ(npu_stand_in_counts().misuses, 0);
    npu_stand_in_reset(kAmple, 0);
  }
};

TEST_F(Ascend, PassesTheSelfTest) {
  const SelfTestResult result = selftest({"ascend:2"}, 16);
  EXPECT_EQ(result.device, "ascend:2");
  EXPECT_EQ(result.failures, std::vector<std::string>{});
}

TEST_F(Ascend, AnIterationIsTwoOperatorsAndAllocatesNothing) {
  const Matrix points = uniform(3000, 14);
  const auto counts_for = [&](std::size_t iterations) {
    npu_stand_in_reset(kAmple, 0);
    EXPECT_EQ(fit(points, 50, {"ascend"}, iterations).n_iter, iterations);
    return npu_stand_in_counts();
  };
  const NpuCounts before = counts_for(2);
  const NpuCounts after = counts_for(3);
  EXPECT_EQ(after.allocations, before.allocations);
  EXPECT_EQ(after.operators - before.operators, 2);
  EXPECT_EQ(after.bytes_up - before.bytes_up, 50 * (16 + 1) * sizeof(float));
  EXPECT_EQ(after.bytes_down - before.bytes_down,
            3000 * 2 * (sizeof(float) + sizeof(std::int64_t)));
}

TEST_F(Ascend, MedoidsMakeNoTripForEachCluster) {
  const Matrix points = uniform(3000, 300);
  KMedoidsOptions options{.n_clusters = 12,
                          .method = MedoidMethod::alternate,
                          .init = MedoidInit::random,
                          .max_iter = 1};
  const auto expected = kmedoids(points, options).medoids;
  options.execution.device = "ascend";
  EXPECT_EQ(kmedoids(points, options).medoids, expected);
  EXPECT_GT(npu_stand_in_counts().operators, 9 * 6);
  EXPECT_LT(npu_stand_in_counts().synchronisations, 10);
}

TEST_F(Ascend, RowsStreamThroughASmallDevice) {
  const Matrix points = uniform(9000, 62);
  npu_stand_in_reset(points.floats().size_bytes(), 0);
  EXPECT_EQ(fit(points, 6, {"ascend"}, 2).centers, fit(points, 6, {"cpu"}, 2).centers);
  EXPECT_GT(npu_stand_in_counts().bytes_up, 3 * points.floats().size_bytes());
}

TEST_F(Ascend, LeavesAnotherLibrarysContextCurrent) {
  aclInit(nullptr);
  aclrtContext theirs = nullptr;
  ASSERT_EQ(aclrtCreateContext(&theirs, 1), ACL_SUCCESS);
  fit(uniform(100, 3), 4, {"ascend"});
  aclrtContext current = nullptr;
  aclrtGetCurrentContext(&current);
  EXPECT_EQ(current, theirs);
  aclrtDestroyContext(theirs);
}

TEST_F(Ascend, SaysWhyADeviceCannotBeUsed) {
  const Matrix points = uniform(100, 2);
  EXPECT_EQ(failure_of([&] { fit(points, 2, {"ascend:3"}); }),
            "device 'ascend:3' is not available: Ascend910B cannot multiply in float32");
  EXPECT_EQ(failure_of([&] { fit(points, 2, {"ascend:4"}); }),
            "device 'ascend:4' is not available: AscendCL sees 4 devices");
  npu_stand_in_reset(1000, 0);
  EXPECT_TRUE(
      failure_of([&] { fit(points, 2, {"ascend"}); }).ends_with("(error 207001): out of memory"));
}

TEST_F(Ascend, AFailureAtAnyCallIsReportedAndLeaksNothing) {
  const Matrix points = uniform(24, 5);
  const auto run = [&] {
    return kmedoids(points, {.n_clusters = 2,
                             .method = MedoidMethod::alternate,
                             .max_iter = 1,
                             .execution = {"ascend:0/tiled"}})
        .medoids;
  };
  const auto expected = run();
  for (std::size_t call = npu_stand_in_counts().calls; call > 0; --call) {
    npu_stand_in_reset(kAmple, call);
    ASSERT_TRUE(failure_of(run).ends_with(": injected failure")) << "call " << call;
    ASSERT_EQ(npu_stand_in_counts().live_objects, 0) << "call " << call;
  }
  EXPECT_EQ(run(), expected);
}

}  // namespace
}  // namespace nucleate
