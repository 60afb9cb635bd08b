#include "backend/reference/reference_session.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "backend/seed_distances.hpp"
#include "core/mass.hpp"
#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate::reference {
namespace {

template <class T>
class ReferenceSession final : public Session {
 public:
  ReferenceSession(const Job& job, Workers& workers) : job_(job), workers_(workers) {
    const Magnitudes found = magnitudes_of(job.points);
    check_not_too_large(job.points, found, kPointsName);
    if (job.purpose == Purpose::fit) {
      if (!job.is_derived) check_values(job.points, found, kPointsName);
      sums_.emplace(sum_format_of(job, found), job.n_clusters);
    }
  }

  std::string_view device() const override { return "reference"; }
  Matrix rows(std::span<const std::size_t> rows) override { return gather_rows(job_.points, rows); }

  void add_seeds(MatrixView seeds) override {
    if (!seeds_) seeds_.emplace(job_.points.rows(), job_.weights, workers_);
    for_each_row(seeds, [&](std::size_t row, std::span<const double> distances) {
      seeds_->data()[row] = std::min(seeds_->data()[row], std::ranges::min(distances));
    });
    seeds_->rescale();
  }

  const SeedDistances& seed_distances() const override { return *seeds_; }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    std::vector<std::uint64_t> gains(candidates.rows());
    for (const auto [row, mass] : sample) {
      const double now = seeds_->data()[row];
      for (std::size_t c = 0; c < gains.size(); ++c) {
        const double distance = reference_distance(fetch_row<T>(job_.points, row),
                                                   row_of<T>(candidates, c), candidates.cols());
        if (distance < now) gains[c] += mass_removed(mass, now, distance);
      }
      workers_.poll();
    }
    return gains;
  }

  void assign(MatrixView centers) override {
    check_centers(job_, centers);
    seeds_.reset();
    labels_.resize(job_.points.rows());
    if (sums_) sums_->clear();
    for_each_row(centers, [&](std::size_t row, std::span<const double> distances) {
      const auto nearest = std::ranges::min_element(distances) - distances.begin();
      labels_[row] = static_cast<std::int32_t>(nearest);
      if (sums_) sums_->add_row(nearest, job_.points, row, job_.weights[row]);
    });
  }

  ClusterSums& sums() override { return *sums_; }

  std::span<const std::int32_t> labels() override { return labels_; }

  std::vector<std::int32_t> take_labels() override { return std::exchange(labels_, {}); }

  ExactSum loss(MatrixView centers) override {
    return weighted_sum(distances_by_label(centers, labels_));
  }

  FarRows farthest(MatrixView centers, std::size_t count) override {
    FarRows far(count);
    const std::vector<double> distances = distances_by_label(centers, labels_);
    for (std::size_t row = 0; row < distances.size(); ++row) {
      if (job_.weights[row] > 0) far.offer({row, labels_[row], distances[row]});
    }
    return far;
  }

  void write_distances(MatrixView centers, double* out) override {
    std::ranges::transform(distances_by_label(centers, labels_), out,
                           [](double x) { return std::sqrt(x); });
  }

  ExactSum loss_about(MatrixView point) override {
    return weighted_sum(distances_by_label(point, std::vector<std::int32_t>(job_.points.rows())));
  }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    check_centers(job_, centers);
    with_element_type(out_type, [&]<class Out>(Out) {
      for_each_row(centers, [&](std::size_t row, std::span<const double> distances) {
        std::ranges::transform(distances, static_cast<Out*>(out) + row * centers.rows(),
                               [](double x) { return static_cast<Out>(std::sqrt(x)); });
      });
    });
  }

  void rank(MatrixView centers, std::int32_t* labels, double* distances) override {
    check_centers(job_, centers);
    std::vector<std::int32_t> order(centers.rows());
    for_each_row(centers, [&](std::size_t row, std::span<const double> squares) {
      std::ranges::iota(order, 0);
      std::ranges::stable_sort(order, {}, [&](std::size_t center) { return squares[center]; });
      for (std::size_t i = 0; i < job_.top; ++i) {
        labels[row * job_.top + i] = order[i];
        distances[row * job_.top + i] = std::sqrt(squares[order[i]]);
      }
    });
  }

 private:
  /// Calls `visit` with each row's squared distances to all the centres.
  template <class Visit>
  void for_each_row(MatrixView centers, const Visit& visit) {
    std::vector<T> values(centers.cols());
    std::vector<double> distances(centers.rows());
    for (std::size_t row = 0; row < job_.points.rows(); ++row) {
      convert_row(job_.points, row, values.data());
      for (std::size_t c = 0; c < centers.rows(); ++c) {
        distances[c] = reference_distance(values.data(), row_of<T>(centers, c), values.size());
      }
      visit(row, distances);
      workers_.poll();
    }
  }

  std::vector<double> distances_by_label(MatrixView centers,
                                         std::span<const std::int32_t> labels) const {
    std::vector<T> values(centers.cols());
    std::vector<double> distances;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      convert_row(job_.points, row, values.data());
      distances.push_back(
          reference_distance(values.data(), row_of<T>(centers, labels[row]), values.size()));
    }
    return distances;
  }

  ExactSum weighted_sum(const std::vector<double>& distances) const {
    ExactSum sum;
    for (std::size_t i = 0; i < distances.size(); ++i) sum.add(job_.weights[i] * distances[i]);
    return sum;
  }

  Job job_;
  Workers& workers_;
  std::optional<SeedDistances> seeds_;
  std::optional<ClusterSums> sums_;
  std::vector<std::int32_t> labels_;
};

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, Workers& workers) {
  return with_element_type(job.center_type, [&]<class T>(T) -> std::unique_ptr<Session> {
    return std::make_unique<ReferenceSession<T>>(job, workers);
  });
}

}  // namespace nucleate::reference
