#include <algorithm>

#include "backend/cuda/card_assigner.hpp"
#include "backend/cuda/card_seeder.hpp"
#include "backend/cuda/cuda_back_end.hpp"
#include "backend/loss_sums.hpp"
#include "core/buffer.hpp"
#include "core/validation.hpp"

namespace nucleate::cuda {
namespace {

/// The record of most data. The true size is known only once the rows have been read.
std::size_t usual_record_size(const Job& job) {
  return job.purpose == Purpose::fit ? 3 * job.points.cols() + 3 : 0;
}

class CardSession final : public Session {
 public:
  CardSession(const Job& job, const Device& device, Workers& workers)
      : job_(job),
        card_(device, workers),
        out_bytes_(std::max({std::min(card_.tuning().chunk_bytes, card_.room(job.max_memory) / 16),
                             job.n_clusters * sizeof(double)})),
        tiles_(card_, job_,
               CardAssigner::bytes(job, usual_record_size(job)) + Scorer::least_bytes(job) +
                   Scorer::spare_bytes(card_, job) + out_bytes_),
        scorer_(card_, job_, tiles_) {
    if (job.purpose == Purpose::fit) format_ = sum_format_of(job, tiles_.magnitudes());
  }

  std::string_view device() const override { return card_.name(); }
  Matrix rows(std::span<const std::size_t> rows) override { return tiles_.gather(rows); }

  void add_seeds(MatrixView seeds) override {
    if (!seeder_) seeder_.emplace(card_, job_, tiles_, scorer_);
    seeder_->add_seeds(seeds);
  }

  const SeedDistances& seed_distances() const override { return seeder_->distances(); }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    return seeder_->gains(candidates, sample);
  }

  void assign(MatrixView centers) override {
    check_centers(job_, centers);
    seeder_.reset();
    if (!assigner_) assigner_.emplace(card_, job_, tiles_, scorer_, format_ ? &*format_ : nullptr);
    assigner_->assign(centers);
    host_labels_.clear();
  }

  void run_ahead(Matrix& centers, Matrix& previous, const GoesOn& goes_on) override {
    assigner_->run_ahead(centers, previous, goes_on);
  }

  ClusterSums& sums() override { return assigner_->sums(); }

  std::span<const std::int32_t> labels() override {
    if (host_labels_.empty()) {
      host_labels_ = large_vector<std::int32_t>(job_.points.rows(), 0);
      write_labels(host_labels_.data());
    }
    return host_labels_;
  }

  std::vector<std::int32_t> take_labels() override {
    labels();
    assigner_.reset();
    return std::exchange(host_labels_, {});
  }

  void write_labels(std::int32_t* out) override {
    card_.copy(out, assigner_->labels(), job_.points.rows());
  }

  ExactSum loss(MatrixView centers) override { return weighted_sum(centers, assigner_->labels()); }
  ExactSum loss_about(MatrixView point) override { return weighted_sum(point, nullptr); }

  FarRows farthest(MatrixView centers, std::size_t count) override {
    FarRows far(count);
    const auto own = labels();
    read_distances(centers, assigner_->labels(),
                   [&](std::size_t first, std::span<const double> distances) {
                     for (std::size_t row = first; row < first + distances.size(); ++row) {
                       if (job_.weights[row] > 0)
                         far.offer({row, own[row], distances[row - first]});
                     }
                   });
    return far;
  }

  void write_distances(MatrixView centers, double* out) override {
    write(centers, assigner_->labels(), out, ElementType::float64);
  }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    check_centers(job_, centers);
    write(centers, nullptr, out, out_type);
  }

 private:
  /// Calls `take(first value, values)` as each run of distances is ready in `out_`. Each row has
  /// one, to its labelled centre, or without labels one to every centre.
  template <class Take>
  void measure(MatrixView centers, const std::int32_t* labels, bool takes_root, ElementType type,
               const Take& take) {
    if (out_.data() == nullptr) out_ = card_.array<std::byte>(out_bytes_);
    const Rows on_card = scorer_.set_centers(centers);
    const std::size_t each = labels == nullptr ? centers.rows() : 1;
    const std::size_t step = out_bytes_ / (each * size_of(type));
    tiles_.for_each(/*needs_codes=*/false, [&](const Tile& tile) {
      for (std::size_t first = 0; first < tile.count; first += step) {
        Rows rows = tile.rows;
        rows.values = static_cast<const std::byte*>(rows.values) +
                      first * rows.stride * size_of(job_.points.type());
        const std::size_t count = std::min(step, tile.count - first) * each;
        const auto launch = [&]<class Arguments>(Arguments) {
          card_.queue().launch(
              Arguments{rows, on_card, labels == nullptr ? nullptr : labels + tile.first + first,
                        each, takes_root, out_.data(), type == ElementType::float64},
              count);
        };
        tiles_.is_screened() ? launch(Measure<kWarp>{}) : launch(Measure<kThread>{});
        take((tile.first + first) * each, count);
        card_.workers().poll();
      }
    });
  }

  /// Euclidean distances, to the host or the card.
  void write(MatrixView centers, const std::int32_t* labels, void* out, ElementType type) {
    measure(centers, labels, /*takes_root=*/true, type, [&](std::size_t first, std::size_t count) {
      card_.copy(static_cast<std::byte*>(out) + first * size_of(type), out_.data(),
                 count * size_of(type));
    });
  }

  /// Calls `use(first row, squared distances)` for each run of rows.
  template <class Use>
  void read_distances(MatrixView centers, const std::int32_t* labels, const Use& use) {
    measure(centers, labels, /*takes_root=*/false, ElementType::float64,
            [&](std::size_t first, std::size_t count) {
              card_.download(out_.data(), count, sizeof(double),
                             [&](std::size_t at, std::size_t size, const void* values) {
                               use(first + at, std::span(static_cast<const double*>(values), size));
                             });
            });
  }

  ExactSum weighted_sum(MatrixView centers, const std::int32_t* labels) {
    LossSums sums(job_.weights, card_.workers());
    read_distances(centers, labels, [&](std::size_t first, std::span<const double> distances) {
      card_.workers().for_ranges({distances.size(), 6}, [&](Range range) {
        sums.add({first + range.begin, first + range.end, range.worker}, &distances[range.begin]);
      });
    });
    return sums.total();
  }

  Job job_;
  Card card_;
  std::size_t out_bytes_;
  RowTiles tiles_;
  Scorer scorer_;
  std::optional<SumFormat> format_;
  std::optional<CardSeeder> seeder_;
  std::optional<CardAssigner> assigner_;
  std::vector<std::int32_t> host_labels_;
  Array<std::byte> out_;
};

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, const Device& device, Workers& workers) {
  return std::make_unique<CardSession>(job, device, workers);
}

}  // namespace nucleate::cuda
