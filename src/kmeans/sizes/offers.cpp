#include "kmeans/sizes/offers.hpp"

#include <algorithm>
#include <numeric>

#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::sizes {
namespace {

std::size_t depth_for(const Job& job) {
  if (Offers::are_complete(job)) return job.n_clusters;
  return std::min<std::size_t>(job.n_clusters, job.points.rows() <= 50'000 ? 12 : 6);
}

}  // namespace

bool Offers::are_complete(const Job& job) {
  return job.points.rows() <= 1'000'000 / (job.n_clusters * (job.points.cols() / 128 + 1));
}

std::size_t Offers::least_bytes(const Job& job) {
  // An offer may also be in the auction's list, and in a heap that has room to grow.
  const std::size_t row_bytes = 48 + depth_for(job) * (sizeof(Offer) + 36);
  return job.points.rows() * row_bytes + (job.n_clusters + 256) * (job.points.cols() * 8 + 128);
}

Offers::Offers(const Job& job, const Device& device, double free_loss, Workers& workers)
    : job_(job),
      depth_(depth_for(job)),
      workers_(workers),
      selection_{job.points, std::vector<std::size_t>(job.points.rows()), {}},
      all_rows_(job.points.rows()),
      offers_(job.points.rows() * depth_) {
  std::ranges::iota(selection_.rows, 0);
  std::ranges::iota(all_rows_, 0U);
  const double weight = job.weights.total(all_rows_.size());
  for (std::size_t row = 0; job.weights.data() != nullptr && row < all_rows_.size(); ++row) {
    // A row without weight still prefers a near centre.
    const double share = job.weights[row] / weight * static_cast<double>(all_rows_.size());
    selection_.weights.push_back(static_cast<float>(std::max(share, 1e-9)));
  }
  const bool suits_codes = !are_complete(job) && Sketch::suits_codes(job.points.cols());
  if (!suits_codes || !open_sketch(Sketch::Form::codes, device, free_loss / weight)) {
    open_sketch(Sketch::Form::floats, device, 0);
  }
  targets_.emplace(*sketch_, job.n_clusters);
}

bool Offers::open_sketch(Sketch::Form form, const Device& device, double free_loss) {
  const Sketch::Settings settings{
      .form = form,
      .device = device,
      .kept_bytes = job_.max_memory == 0 ? Sketch::default_bytes(job_.points) : 0,
      .spans_all_rows = true};
  sketch_.emplace(selection_, settings, workers_);
  sketch_->extend(all_rows_.size());
  const std::size_t step = all_rows_.size() / 1024 + 1;
  double noise = 0;
  for (std::size_t row = 0; row < all_rows_.size(); row += step) noise += sketch_->noise(row);
  return noise * static_cast<double>(step) < 0.005 * free_loss * sketch_->unit() * sketch_->unit() *
                                                 static_cast<double>(all_rows_.size());
}

std::span<const Offer> Offers::list(MatrixView centers, const std::vector<std::int32_t>& labels,
                                    std::span<const double> prices) {
  const std::span<const Offer> offers(offers_.data(), labels.size() * depth_);
  if (are_complete(job_)) {
    list_all(centers, labels);
    return offers;
  }
  for (std::size_t c = 0; c < centers.rows(); ++c) {
    sketch_->encode(centers, c, 0, targets_->record(c));
    targets_->handicap(c).price = static_cast<float>(prices[c]);
  }
  targets_->regroup();
  const std::size_t others = depth_ - 1;
  targets_->match(all_rows_, {labels.data(), 0, others}, [&](Targets::Matches found) {
    for (std::size_t i = 0; i < found.rows.size(); ++i) {
      const std::size_t row = found.rows[i];
      const float weight = sketch_->weight(row);
      Offer* out = &offers_[row * depth_];
      *out++ = {weight * std::max(found.own_distances[i], 0.0F), labels[row]};
      for (const auto [key, cluster] : std::span(found.leads + i * others, others)) {
        *out++ = {weight * std::max(key - targets_->handicap(cluster).price, 0.0F), cluster};
      }
    }
  });
  return offers;
}

void Offers::list_all(MatrixView centers, const std::vector<std::int32_t>& labels) {
  workers_.for_ranges({labels.size(), depth_ * (centers.cols() + 10)}, [&](Range range) {
    with_element_type(centers.type(), [&]<class T>(T) {
      for (std::size_t row = range.begin; row < range.end; ++row) {
        const double scale = sketch_->weight(row) * sketch_->unit() * sketch_->unit();
        Offer* own = &offers_[row * depth_];
        const T* values = fetch_row<T>(job_.points, row);
        for (std::size_t c = 0; c < depth_; ++c) {
          const double distance = reference_distance(values, row_of<T>(centers, c), centers.cols());
          own[c] = {static_cast<float>(distance * scale), static_cast<std::int32_t>(c)};
        }
        std::swap(own[0], own[labels[row]]);
      }
    });
  });
}

}  // namespace nucleate::sizes
