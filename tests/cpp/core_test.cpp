#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>

#include "core/cluster_sums.hpp"
#include "core/cpu_allowance.hpp"
#include "core/errors.hpp"
#include "core/exact_sum.hpp"
#include "core/reference_distance.hpp"
#include "core/sampler.hpp"
#include "core/validation.hpp"
#include "core/workers.hpp"

namespace nucleate {
namespace {

double exact_sum(std::initializer_list<double> terms) {
  ExactSum sum;
  for (const double term : terms) sum.add(term);
  return sum.value();
}

TEST(ExactSum, RoundsOnceToNearest) {
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  EXPECT_EQ(exact_sum({}), 0);
  EXPECT_EQ(exact_sum({kLeast, kLeast}), 2 * kLeast);
  EXPECT_EQ(exact_sum({0x1p53, 1, 1}), 0x1p53 + 2);
  EXPECT_EQ(exact_sum({0x1p53, 1}), 0x1p53);
  EXPECT_EQ(exact_sum({0x1p53, 1, kLeast}), 0x1p53 + 2);
  EXPECT_EQ(exact_sum({1e300, 1e-300}), 1e300);
}

TEST(ReferenceDistance, AddsInSixteenLanes) {
  // In order, each 1 would be lost beside 2^54. Here lanes 1, 5, 9 and 13 meet before they meet it.
  std::vector<double> a(16);
  a[0] = 0x1p27;
  a[1] = a[5] = a[9] = a[13] = 1;
  EXPECT_EQ(reference_distance(a.data(), std::vector<double>(16).data(), 16), 0x1p54 + 4);
}

double mean_after(const std::vector<double>& values, std::initializer_list<std::size_t> removed) {
  const MatrixView points(values.data(), values.size(), 1);
  ClusterSums sums(SumFormat(points, magnitudes_of(points), Weights(), points.rows()), 1);
  for (std::size_t row = 0; row < values.size(); ++row) sums.add_row(0, points, row, 1);
  for (const std::size_t row : removed) sums.add_row(0, points, row, -1);
  Matrix mean(ElementType::float64, 1, 1);
  sums.write_mean(0, mean);
  return mean(0, 0);
}

TEST(ClusterSums, LoseNothingAcrossTheExponentRange) {
  EXPECT_EQ(mean_after({1e100, 3e-100, -1e100}, {}), 3e-100 / 3);
  EXPECT_EQ(mean_after({1e-3, 1e9, 1e119, 5e-324}, {1, 2, 3}), 1e-3);
}

TEST(ClusterSums, GiveEqualRowsTheirOwnValue) {
  Random random(0);
  for (std::size_t count = 1; count < 200; ++count) {
    const double value = random.uniform() / 3;
    EXPECT_EQ(mean_after(std::vector(count, value), {}), value);
  }
}

TEST(Sampler, PicksInProportionToMass) {
  Workers workers({});
  std::vector<std::uint64_t> masses(71);
  masses[3] = 100;
  masses[70] = 300;
  const Sampler sampler(masses.size(), [&](std::size_t row) { return masses[row]; }, workers);
  std::vector<int> counts(masses.size());
  for (const std::uint64_t bits : Random(1).next(4000))
    ++counts[sampler.draw_own(bits).value().row];
  EXPECT_EQ(counts[3] + counts[70], 4000);
  EXPECT_NEAR(counts[3], 1000, 100);

  const auto sample = sampler.spread(8, Random(2).next());
  ASSERT_EQ(sample.size(), 2);
  for (const auto [row, mass] : sample) EXPECT_EQ(mass, masses[row]);
}

TEST(Workers, VisitEachItemOnceAndSurviveAnException) {
  Workers workers({.n_threads = 5}, 1);
  const auto fail = [](Range range) {
    if (range.begin > 500) throw std::runtime_error("stop");
  };
  for (int round = 0; round < 50; ++round) {
    EXPECT_THROW(workers.for_ranges({1000, 1, 7}, fail), std::runtime_error);
    std::vector<int> visits(1000);
    workers.for_ranges({visits.size(), 1, 7}, [&](Range range) {
      EXPECT_LE(range.size(), 7);
      for (std::size_t i = range.begin; i < range.end; ++i) ++visits[i];
    });
    EXPECT_EQ(std::ranges::count(visits, 1), 1000);
  }
}

TEST(CpuAllowance, ReadsTheTightestQuotaOfEitherVersion) {
  const std::string root = concat(::testing::TempDir(), "nucleate-cgroup-", getpid());
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
    return root + path;
  };
  write("/cpu.max", "max 100000\n");
  write("/pod/cpu.max", "250000 100000\n");
  write("/pod/job/cpu.max", "800000 100000\n");
  write("/cpu/cpu.cfs_quota_us", "50000\n");
  write("/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_cpu_quota(write("/v2", "0::/pod/job\n"), root), 3);
  EXPECT_EQ(cgroup_cpu_quota(write("/v1", "5:cpuset:/pod\n4:cpu,cpuacct:/docker/x\n"), root), 1);
  EXPECT_EQ(cgroup_cpu_quota(write("/none", "0::/\n"), root), std::nullopt);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace nucleate
