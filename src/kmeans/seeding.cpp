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
  explicit SquaredDistances(Session& session) : session_(session) {}

  void add_seeds(const Rows& seeds) override { session_.add_seeds(session_.rows(seeds)); }
  const SeedDistances& distances() const override { return session_.seed_distances(); }
  void set_candidates(const Rows& rows) override { drawn_ = session_.rows(rows); }
  std::vector<std::uint64_t> gains(std::span<const SampledRow> sample) override {
    return session_.gains(drawn_, sample);
  }

  double nearest(std::span<const Draw> draws, std::size_t place,
                 std::span<const std::size_t> others) const override {
    const MatrixView drawn = drawn_;
    return with_element_type(drawn.type(), [&]<class T>(T) {
      const auto least = [&](auto distance) {
        double found = draws[place].distance;
        for (const std::size_t other : others) {
          found = std::min(found, distance(row_of<T>(drawn, place), row_of<T>(drawn, other)));
        }
        return found;
      };
      if (drawn.cols() > 8) {
        return least(
            [&](const T* a, const T* b) { return reference_distance(a, b, drawn.cols()); });
      }
      return with_columns<8>(drawn.cols(), [&]<class Count>(Count) {
        return least([](const T* a, const T* b) { return short_distance<Count::value>(a, b); });
      });
    });
  }

 private:
  Session& session_;
  Matrix drawn_;
};

Matrix gather_seeds(const Job& job, Session& session, Rows seeds) {
  seeds.resize(job.n_clusters, seeds.front());
  return session.rows(seeds);
}

}  // namespace

Matrix seed_randomly(const Job& job, Random random, Session& session, Workers& workers) {
  return gather_seeds(
      job, session,
      draw_by_weight(job.weights, job.points.rows(), job.n_clusters, random, workers, job.peers));
}

Rows draw_kmeans_plus_plus(const Job& job, bool greedy, Random random, Session& session,
                           Workers& workers) {
  SquaredDistances space(session);
  const SeedingPlan plan{job.weights, job.points.rows(), job.n_clusters,
                         greedy,      job.peers,         most_seed_candidates(job.points)};
  return draw_by_distance(plan, space, random, workers);
}

Matrix seed_kmeans_plus_plus(const Job& job, bool greedy, Random random, Session& session,
                             Workers& workers) {
  return gather_seeds(job, session, draw_kmeans_plus_plus(job, greedy, random, session, workers));
}

}  // namespace nucleate
