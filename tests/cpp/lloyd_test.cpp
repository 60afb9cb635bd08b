#include "kmeans/lloyd.hpp"

#include <gtest/gtest.h>

#include "core/validation.hpp"

namespace nucleate {
namespace {

/// Exact arithmetic lowers the loss at every step, so a cycle has to be staged: two rows that
/// always go to the centre that is farther away.
class ContrarySession final : public Session {
 public:
  explicit ContrarySession(const Job& job)
      : points_(job.points), sums_(SumFormat(points_, magnitudes_of(points_), job.weights, 2), 2) {}

  void assign(MatrixView centers) override {
    labels_ = centers(0, 0) < centers(1, 0) ? std::vector{1, 0} : std::vector{0, 1};
    sums_.clear();
    for (const std::size_t row : {0, 1}) sums_.add_row(labels_[row], points_, row, 1);
  }
  ClusterSums& sums() override { return sums_; }
  std::vector<std::int32_t> take_labels() override { return labels_; }
  ExactSum loss(MatrixView /*centers*/) override { return {}; }

  // Not reached.
  std::string_view device() const override { return {}; }
  std::span<const std::int32_t> labels() override { return {}; }
  void add_seeds(MatrixView /*seeds*/) override {}
  const SeedDistances& seed_distances() const override { std::abort(); }
  std::vector<std::uint64_t> gains(MatrixView /*candidates*/,
                                   std::span<const SampledRow> /*sample*/) override {
    return {};
  }
  FarRows farthest(MatrixView /*centers*/, std::size_t count) override { return FarRows(count); }
  Matrix rows(std::span<const std::size_t> /*rows*/) override { return {}; }
  void write_distances(MatrixView /*centers*/, double* /*out*/) override {}
  ExactSum loss_about(MatrixView /*point*/) override { return {}; }
  void all_distances(MatrixView /*centers*/, void* /*out*/, ElementType /*type*/) override {}

 private:
  MatrixView points_;
  ClusterSums sums_;
  std::vector<std::int32_t> labels_;
};

TEST(Lloyd, StopsAtATwoStepCycleAndLabelsOnceMore) {
  const std::vector<double> values{1, 2};
  const MatrixView points(values.data(), 2, 1);
  const Weights weights;
  const Job job{points, weights, Purpose::fit, 2, points.type(), 0};
  const KMeansOptions options{.n_clusters = 2, .tol = 0};
  ContrarySession session(job);
  Workers workers({});
  const KMeansResult result = Lloyd(job, options, session, workers).run({{points.type(), points}});
  EXPECT_EQ(result.stop_reason, StopReason::cycle);
  EXPECT_EQ(result.n_iter, 2);
  EXPECT_EQ(result.labels, (std::vector{1, 0}));
}

}  // namespace
}  // namespace nucleate
