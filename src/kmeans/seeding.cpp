#include "kmeans/seeding.hpp"

#include <algorithm>
#include <vector>

#include "core/few_columns.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "seeding/seeding.hpp"

namespace nucleate {
namespace {

class SquaredDistances final : public SeedSpace {
 public:
  SquaredDistances(MatrixView points, Session& session) : points_(points), session_(session) {}

  void add_seeds(const Rows& seeds) override { session_.add_seeds(gather_rows(points_, seeds)); }
  std::vector<Draw> draw(std::span<const std::uint64_t> random_bits) override {
    return session_.draw(random_bits);
  }
  std::vector<SampledRow> sample(std::size_t size, std::uint64_t random_bits) override {
    return session_.sample(size, random_bits);
  }
  std::vector<std::uint64_t> gains(const Rows& candidates,
                                   std::span<const SampledRow> sample) override {
    return session_.gains(gather_rows(points_, candidates), sample);
  }

  double nearest(std::size_t row, const Rows& seeds, double limit) const override {
    return with_element_type(points_.type(), [&]<class T>(T) {
      const auto least = [&](auto distance) {
        double found = limit;
        for (const std::size_t seed : seeds) {
          found = std::min(found, distance(row_of<T>(points_, row), row_of<T>(points_, seed)));
        }
        return found;
      };
      if (points_.cols() > 8) {
        return least(
            [&](const T* a, const T* b) { return reference_distance(a, b, points_.cols()); });
      }
      return with_columns<8>(points_.cols(), [&]<class Count>(Count) {
        return least([](const T* a, const T* b) { return short_distance<Count::value>(a, b); });
      });
    });
  }

 private:
  MatrixView points_;
  Session& session_;
};

Matrix gather_seeds(const Job& job, Rows seeds) {
  seeds.resize(job.n_clusters, seeds.front());
  return gather_rows(job.points, seeds);
}

}  // namespace

Matrix seed_randomly(const Job& job, Random random, Workers& workers) {
  return gather_seeds(
      job, draw_by_weight(job.weights, job.points.rows(), job.n_clusters, random, workers));
}

Matrix seed_kmeans_plus_plus(const Job& job, bool greedy, Random random, Session& session,
                             Workers& workers) {
  SquaredDistances space(job.points, session);
  const SeedingPlan plan{job.weights, job.points.rows(), job.n_clusters, greedy};
  return gather_seeds(job, draw_by_distance(plan, space, random, workers));
}

}  // namespace nucleate
