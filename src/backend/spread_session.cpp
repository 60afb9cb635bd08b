#include "backend/spread_session.hpp"

#include <optional>

#include "backend/gpu_memory.hpp"
#include "core/rows/collected_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

class SpreadSession final : public Session {
 public:
  SpreadSession(const Job& job, std::string_view name, Workers& workers)
      : job_(job), peers_(job.peers), workers_(workers) {
    Job own = job;
    own.peers = {};
    own.is_derived = true;
    if (job.purpose == Purpose::fit) {
      const OnHost on_host(job.points);
      const Magnitudes found = checked_magnitudes(on_host, !job.is_derived, peers_, workers);
      sums_.emplace(SumFormat(job.points, found, job.weights, job.all_rows()), job.n_clusters);
      own.sum_format = &sums_->format();
      own.held_bytes += 2 * job.n_clusters * own.sum_format->record_size() * sizeof(double) +
                        job.points.rows() * (sizeof(double) + 1);
    }
    if (job.points.rows() > 0) own_ = open_session(own, name, workers);
    for (const std::string& device : peers_.gather(own_ ? own_->device() : "")) {
      if (device_.empty()) device_ = own_ ? own_->device() : device;
    }
  }

  std::string_view device() const override { return device_; }

  Matrix rows(std::span<const std::size_t> rows) override {
    return collect_rows(job_.points, rows, peers_,
                        [&](std::span<const std::size_t> own) { return own_->rows(own); });
  }

  void add_seeds(MatrixView seeds) override {
    if (!seeds_) seeds_.emplace(job_.points.rows(), job_.weights, workers_, peers_);
    if (own_) {
      own_->add_seeds(seeds);
      std::copy_n(own_->seed_distances().data(), seeds_->size(), seeds_->data());
    }
    seeds_->rescale();
  }

  const SeedDistances& seed_distances() const override { return *seeds_; }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    const std::vector<SampledRow> own = own_part(sample, peers_);
    std::vector<std::uint64_t> gains =
        own.empty() ? std::vector<std::uint64_t>(candidates.rows()) : own_->gains(candidates, own);
    peers_.add_up(gains);
    return gains;
  }

  void assign(MatrixView centers) override {
    seeds_.reset();
    if (own_) own_->assign(centers);
    if (sums_) add_up_sums();
  }

  ClusterSums& sums() override { return *sums_; }

  std::span<const std::int32_t> labels() override {
    return own_ ? own_->labels() : std::span<const std::int32_t>();
  }

  std::vector<std::int32_t> take_labels() override {
    is_first_pass_ = true;
    return own_ ? own_->take_labels() : std::vector<std::int32_t>();
  }

  ExactSum loss(MatrixView centers) override {
    return peers_.sum(own_ ? own_->loss(centers) : ExactSum());
  }

  ExactSum loss_about(MatrixView point) override {
    return peers_.sum(own_ ? own_->loss_about(point) : ExactSum());
  }

  FarRows farthest(MatrixView centers, std::size_t count) override {
    std::vector<FarRow> own;
    if (own_) own = own_->farthest(centers, count).sorted();
    for (FarRow& far : own) far.row += peers_.first_row();
    FarRows all(count);
    for (const FarRow& far : peers_.join(std::move(own))) all.offer(far);
    return all;
  }

  void write_distances(MatrixView centers, double* out) override {
    if (own_) own_->write_distances(centers, out);
  }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    if (own_) own_->all_distances(centers, out, out_type);
  }

 private:
  /// Sends the clusters that changed on any rank. Their sums are exact, so any order will do.
  void add_up_sums() {
    std::vector<double> changes(job_.n_clusters, std::exchange(is_first_pass_, false) ? 1 : 0);
    if (own_) {
      for (const std::size_t cluster : own_->sums().take_changed()) changes[cluster] = 1;
    }
    peers_.add_up(changes);
    std::vector<std::size_t> changed;
    for (std::size_t cluster = 0; cluster < changes.size(); ++cluster) {
      if (changes[cluster] > 0) changed.push_back(cluster);
    }
    const std::size_t size = sums_->format().record_size();
    records_.assign(changed.size() * size, 0);
    for (std::size_t i = 0; own_ && i < changed.size(); ++i) {
      std::copy_n(own_->sums().record(changed[i]), size, &records_[i * size]);
    }
    peers_.add_up(records_);
    for (std::size_t i = 0; i < changed.size(); ++i) {
      std::copy_n(&records_[i * size], size, sums_->edit(changed[i]));
    }
  }

  Job job_;
  Peers peers_;
  Workers& workers_;
  std::optional<ClusterSums> sums_;
  std::unique_ptr<Session> own_;  ///< Null without rows.
  std::string device_;
  std::optional<SeedDistances> seeds_;
  std::vector<double> records_;
  bool is_first_pass_ = true;
};

}  // namespace

std::unique_ptr<Session> open_spread_session(const Job& job, std::string_view name,
                                             Workers& workers) {
  return std::make_unique<SpreadSession>(job, name, workers);
}

}  // namespace nucleate
