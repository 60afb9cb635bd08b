#include <algorithm>
#include <optional>

#include "backend/ascend/npu_rows.hpp"
#include "backend/cpu/cpu_session.hpp"
#include "backend/gain_counters.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::ascend {
namespace {

double distance_between(MatrixView a, std::size_t i, MatrixView b, std::size_t j) {
  return with_element_type(a.type(), [&]<class A>(A) {
    return with_element_type(b.type(), [&]<class B>(B) {
      return reference_distance(fetch_row<A>(a, i), row_of<B>(b, j), a.cols());
    });
  });
}

class NpuPasses final : public cpu::Offload {
 public:
  NpuPasses(const Job& job, const Device& device, Workers& workers)
      : job_(job),
        device_(device),
        name_(concat("ascend:", device.index)),
        workers_(workers),
        rows_(plain(job.points)) {}

  std::string_view device() const override { return name_; }

  void label(MatrixView centers, std::span<std::int32_t> labels) override {
    aim_at(centers).find_leaders({}, 2, [&](std::size_t row, std::span<Leader> best, std::size_t) {
      const bool is_clear = best.size() == 1 || npu_->ceiling(row, best[0]) < best[1].bound;
      labels[row] = is_clear ? static_cast<std::int32_t>(best[0].place) : -1;
    });
    std::vector<std::size_t> doubts;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (labels[row] < 0) doubts.push_back(row);
      if (doubts.size() == kRescanValues / centers.cols() + 1)
        rescan(std::exchange(doubts, {}), centers, labels);
    }
    if (!doubts.empty()) rescan(doubts, centers, labels);
  }

  void add_seeds(MatrixView seeds, bool /*is_first*/, double* distances) override {
    aim_at(seeds).find_leaders({}, 4, [&](std::size_t row, std::span<Leader> best, std::size_t) {
      for_each_within(distances[row], best, seeds.rows(), [&](std::size_t seed) {
        distances[row] = std::min(distances[row], distance_between(job_.points, row, seeds, seed));
      });
    });
  }

  std::vector<std::uint64_t> gains(MatrixView candidates, std::span<const SampledRow> sample,
                                   const double* distances) override {
    std::vector<Index> picked(sample.size());
    std::ranges::transform(sample, picked.begin(),
                           [](SampledRow drawn) { return static_cast<Index>(drawn.row); });
    GainCounters gains(candidates.rows(), workers_.count());
    aim_at(candidates)
        .find_leaders(
            picked, kMostLeaders, [&](std::size_t i, std::span<Leader> best, std::size_t worker) {
              const double now = distances[picked[i]];
              for_each_within(now, best, candidates.rows(), [&](std::size_t candidate) {
                const double distance =
                    distance_between(job_.points, picked[i], candidates, candidate);
                if (distance < now)
                  gains.of(worker)[candidate] += mass_removed(sample[i].mass, now, distance);
              });
            });
    return gains.totals();
  }

 private:
  static constexpr std::size_t kRescanValues = 1 << 22;

  MetricRows plain(MatrixView rows) const {
    return {rows, {}, Metric::euclidean, reference_terms, workers_};
  }

  /// The rows go up on first use, by when they have been checked.
  NpuRows& aim_at(MatrixView targets) {
    if (!npu_) {
      const std::size_t most =
          std::max(job_.n_clusters, job_.purpose == Purpose::fit ? kMaxSeedBatch : 0);
      npu_.emplace(rows_, NpuRows::Needs{most, /*sums=*/false, job_.max_memory}, device_, workers_);
    }
    npu_->set_targets(plain(targets));
    return *npu_;
  }

  /// Visits once each target that may be nearer than `limit`, which may fall meanwhile.
  template <class Visit>
  static void for_each_within(const double& limit, std::span<const Leader> best,
                              std::size_t targets, const Visit& visit) {
    for (const Leader& leader : best) {
      if (leader.bound >= limit) return;
      visit(leader.place);
    }
    for (std::size_t place = 0; place < targets && best.back().bound < limit; ++place) {
      if (!std::ranges::contains(best, place, &Leader::place)) visit(place);
    }
  }

  /// By the CPU's own screens.
  void rescan(const std::vector<std::size_t>& rows, MatrixView centers,
              std::span<std::int32_t> labels) {
    const Matrix points = gather_rows(job_.points, rows);
    const Weights none;
    Workers team = workers_.team();
    const auto session = nucleate::open_session({.points = points,
                                                 .weights = none,
                                                 .purpose = Purpose::query,
                                                 .n_clusters = centers.rows(),
                                                 .center_type = centers.type(),
                                                 .max_memory = 0,
                                                 .is_derived = true},
                                                "cpu", team);
    session->assign(centers);
    for (std::size_t i = 0; i < rows.size(); ++i) labels[rows[i]] = session->labels()[i];
  }

  Job job_;
  Device device_;
  std::string name_;
  Workers& workers_;
  MetricRows rows_;
  std::optional<NpuRows> npu_;
};

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, const Device& device, Workers& workers) {
  usable_npu(device.index);
  return cpu::open_session(job, std::make_unique<NpuPasses>(job, device, workers), workers);
}

}  // namespace nucleate::ascend
