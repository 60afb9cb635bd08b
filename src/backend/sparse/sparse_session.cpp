#include "backend/sparse/sparse_session.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "backend/gain_counters.hpp"
#include "backend/loss_sums.hpp"
#include "backend/sparse/margins.hpp"
#include "backend/sparse/sparse_measure.hpp"
#include "core/memory_budget.hpp"
#include "core/validation.hpp"

namespace nucleate::sparse {
namespace {

struct LeastTwo {
  std::int32_t label;  ///< The first with the least.
  double least;
  double second;
};

/// Without a branch, since which centre leads is hard to predict. Distances order as their bits do.
LeastTwo least_two(std::span<const double> distances) {
  auto least = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());
  std::int64_t second = least;
  std::int32_t label = 0;
  for (std::int32_t c = 0; c < std::ssize(distances); ++c) {
    const auto bits = std::bit_cast<std::int64_t>(distances[c]);
    label += (c - label) & -static_cast<std::int32_t>(bits < least);
    second = std::min(second, std::max(least, bits));
    least = std::min(least, bits);
  }
  return {label, std::bit_cast<double>(least), std::bit_cast<double>(second)};
}

template <class T>
class SparseSession final : public Session {
 public:
  SparseSession(const Job& job, const cpu::Kernels* kernels, Workers& workers)
      : job_(job), workers_(workers), entries_(job.points), is_reference_(kernels == nullptr) {
    const bool is_fit = job.purpose == Purpose::fit;
    const Magnitudes found = checked_magnitudes(job.points, is_fit && !job.is_derived, {}, workers);
    const std::size_t center_bytes = job.points.cols() * sizeof(T);
    std::size_t needed = job.held_bytes + 4 * job.points.rows() + job.n_clusters * center_bytes;
    if (is_fit) {
      format_.emplace(sum_format_of(job, found));
      // The sums; Lloyd's three generations of centres, or the candidates for seeds.
      needed += job.n_clusters * format_->record_size() * sizeof(double) + 13 * job.points.rows() +
                std::max(3 * job.n_clusters, 2 * most_seed_candidates(job.points)) * center_bytes;
    }
    check_budget(job.max_memory, needed);
    // Following the centres costs a pass over them, which only many entries repay.
    const std::size_t margin_bytes =
        Margins::bytes(job.points.rows(), job.n_clusters * center_bytes);
    if (is_fit && !is_reference_ && entries_.count() > 8 * job.points.cols() &&
        (job.max_memory == 0 || needed + margin_bytes <= job.max_memory)) {
      margins_.emplace(job.points, workers);
      needed += margin_bytes;
    }
    measure_.emplace(job.points, kernels, job.max_memory == 0 ? SIZE_MAX : job.max_memory - needed,
                     workers);
  }

  std::string_view device() const override { return is_reference_ ? "reference" : "cpu"; }
  Matrix rows(std::span<const std::size_t> rows) override { return gather_rows(job_.points, rows); }

  void add_seeds(MatrixView seeds) override {
    if (!seeds_) seeds_.emplace(job_.points.rows(), job_.weights, workers_);
    for_each_row(seeds, [&](std::size_t row, std::span<const double> distances, std::size_t) {
      seeds_->data()[row] = std::min(seeds_->data()[row], std::ranges::min(distances));
    });
    seeds_->rescale();
  }

  const SeedDistances& seed_distances() const override { return *seeds_; }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    measure_->aim_at(candidates, sample.size() * entries_each());
    GainCounters gains(candidates.rows(), workers_.count());
    workers_.for_ranges({sample.size(), entries_each() * candidates.rows()}, [&](Range range) {
      for (const auto [row, mass] : sample.subspan(range.begin, range.size())) {
        const double now = seeds_->data()[row];
        const auto distances = measure_->to_all(row, range.worker);
        for (std::size_t c = 0; c < distances.size(); ++c) {
          if (distances[c] < now)
            gains.of(range.worker)[c] += mass_removed(mass, now, distances[c]);
        }
      }
    });
    return gains.totals();
  }

  void assign(MatrixView centers) override {
    check_centers(job_, centers);
    seeds_.reset();
    if (format_ && labels_.empty()) sums_.emplace(*format_, job_.n_clusters);
    labels_.resize(job_.points.rows(), -1);
    const std::vector<std::int32_t> before = sums_ ? labels_ : std::vector<std::int32_t>();
    if (margins_) margins_->follow(centers);
    for_each_row(
        centers,
        [&](std::size_t row, std::span<const double> distances, std::size_t) {
          const auto [label, least, second] = least_two(distances);
          labels_[row] = label;
          if (margins_) margins_->renew(row, least, second);
        },
        [&](std::size_t row) { return margins_ && margins_->holds(row, labels_[row]); });
    if (sums_) move_rows(before);
  }

  ClusterSums& sums() override { return *sums_; }
  std::span<const std::int32_t> labels() override { return labels_; }
  std::vector<std::int32_t> take_labels() override { return std::exchange(labels_, {}); }

  ExactSum loss(MatrixView centers) override { return weighted_sum(centers, labels_.data()); }
  ExactSum loss_about(MatrixView point) override { return weighted_sum(point, nullptr); }

  FarRows farthest(MatrixView centers, std::size_t count) override {
    measure_->aim_at(centers, 0);
    FarRows far(count);
    for (std::size_t row = 0; row < labels_.size(); ++row) {
      if (job_.weights[row] > 0)
        far.offer({row, labels_[row], measure_->to_one(row, labels_[row])});
    }
    return far;
  }

  void write_distances(MatrixView centers, double* out) override {
    measure_labelled(centers, labels_.data(), [&](Range rows, const double* distances) {
      std::transform(distances, distances + rows.size(), out + rows.begin,
                     [](double x) { return std::sqrt(x); });
    });
  }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    check_centers(job_, centers);
    with_element_type(out_type, [&]<class Out>(Out) {
      for_each_row(centers, [&](std::size_t row, std::span<const double> distances, std::size_t) {
        std::ranges::transform(distances, static_cast<Out*>(out) + row * distances.size(),
                               [](double x) { return static_cast<Out>(std::sqrt(x)); });
      });
    });
  }

  void rank(MatrixView centers, std::int32_t* labels, double* distances) override {
    check_centers(job_, centers);
    std::vector orders(workers_.count(), std::vector<std::int32_t>(centers.rows()));
    for_each_row(centers, [&](std::size_t row, std::span<const double> all, std::size_t worker) {
      std::vector<std::int32_t>& order = orders[worker];
      std::ranges::iota(order, 0);
      const std::span best(labels + row * job_.top, job_.top);
      const auto key = [&](std::int32_t center) { return std::pair(all[center], center); };
      std::ranges::partial_sort_copy(order, best, {}, key, key);
      std::ranges::transform(best, distances + row * job_.top,
                             [&](std::int32_t center) { return std::sqrt(all[center]); });
    });
  }

 private:
  std::size_t entries_each() const { return entries_.count() / job_.points.rows() + 4; }

  /// Calls `visit(row, its squared distances to all the centres, worker)`, unless it `skips` the
  /// row.
  template <class Visit, class Skips = decltype([](std::size_t) { return false; })>
  void for_each_row(MatrixView centers, const Visit& visit, const Skips& skips = {}) {
    measure_->aim_at(centers, entries_.count());
    const Loop loop{job_.points.rows(), entries_each() * (centers.rows() / 2 + 2)};
    workers_.for_ranges(loop, [&](Range rows) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        if (!skips(row)) visit(row, measure_->to_all(row, rows.worker), rows.worker);
      }
    });
  }

  /// Calls `use` with each run of rows' squared distances to their centres, or to the first.
  template <class Use>
  void measure_labelled(MatrixView centers, const std::int32_t* labels, const Use& use) {
    measure_->aim_at(centers, 0);
    workers_.for_ranges({job_.points.rows(), 5 * entries_each(), 1024}, [&](Range rows) {
      std::vector<double> distances(rows.size());
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        distances[row - rows.begin] = measure_->to_one(row, labels == nullptr ? 0 : labels[row]);
      }
      use(rows, distances.data());
    });
  }

  ExactSum weighted_sum(MatrixView centers, const std::int32_t* labels) {
    LossSums sums(job_.weights, workers_);
    measure_labelled(centers, labels,
                     [&](Range rows, const double* distances) { sums.add(rows, distances); });
    return sums.total();
  }

  /// Each thread takes some of the clusters, whose sums then stay in its cache.
  void move_rows(const std::vector<std::int32_t>& before) {
    std::vector<std::size_t> moved;
    for (std::size_t row = 0; row < labels_.size(); ++row) {
      if (labels_[row] != before[row]) moved.push_back(row);
    }
    const std::size_t cycles = 20 * (moved.size() / job_.n_clusters + 1) * entries_each();
    workers_.for_ranges({job_.n_clusters, cycles}, [&](Range clusters) {
      for (const std::size_t row : moved) {
        for (const auto& [label, sign] : {std::pair(before[row], -1), std::pair(labels_[row], 1)}) {
          if (std::cmp_less(label, clusters.begin) || std::cmp_less_equal(clusters.end, label))
            continue;
          deposit_entries(row, sign * job_.weights[row], sums_->edit(label));
        }
      }
    });
  }

  void deposit_entries(std::size_t row, double weight, double* record) const {
    const SumLayout layout = format_->layout();
    const SparseRow<T> own = entries_.row<T>(row);
    for (std::size_t i = 0; i < own.size; ++i) {
      deposit(weight * own.values[i], layout.values, record + own.columns[i], layout.cols);
    }
    deposit_row(layout, record, own.values, weight, layout.cols);
  }

  Job job_;
  Workers& workers_;
  Entries entries_;
  bool is_reference_;
  std::optional<SumFormat> format_;
  std::optional<Measure<T>> measure_;
  std::optional<Margins> margins_;
  std::optional<SeedDistances> seeds_;
  std::optional<ClusterSums> sums_;
  std::vector<std::int32_t> labels_;
};

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, const cpu::Kernels* kernels,
                                      Workers& workers) {
  return with_element_type(job.center_type, [&]<class T>(T) -> std::unique_ptr<Session> {
    return std::make_unique<SparseSession<T>>(job, kernels, workers);
  });
}

}  // namespace nucleate::sparse
