#include "backend/cpu/offload.hpp"

#include <utility>

#include "backend/cpu/sum_keeper.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

template <class T>
class OffloadedAssigner final : public Assigner {
 public:
  OffloadedAssigner(RowStore<T>& store, Offload& offload)
      : store_(store),
        offload_(offload),
        labels_(large_vector<std::int32_t>(store.job().points.rows(), -1)) {
    if (store.job().purpose == Purpose::fit) sums_.emplace(store);
    if (!sums_) store.check_rows();
  }

  void assign(MatrixView centers) override {
    if (sums_) before_ = labels_;
    offload_.label(centers, labels_);
    if (!sums_) return;
    const Job& job = store_.job();
    store_.workers().for_ranges({labels_.size(), job.points.cols() / 4 + 2}, [&](Range rows) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        if (labels_[row] == before_[row]) continue;
        sums_->move(fetch_row<T>(job.points, row), job.weights[row], before_[row], labels_[row],
                    rows.worker);
      }
    });
    sums_->gather();
  }

  std::vector<std::int32_t>& labels() override { return labels_; }
  ClusterSums& sums() override { return sums_->sums(); }

 private:
  RowStore<T>& store_;
  Offload& offload_;
  std::vector<std::int32_t> labels_;
  std::vector<std::int32_t> before_;
  std::optional<SumKeeper<T>> sums_;
};

class OffloadedSeeder final : public Seeder {
 public:
  OffloadedSeeder(const Job& job, Offload& offload, Workers& workers)
      : offload_(offload), distances_(job.points.rows(), job.weights, workers) {}

  void add_seeds(MatrixView seeds) override {
    offload_.add_seeds(seeds, std::exchange(is_first_, false), distances_.data());
    distances_.rescale();
  }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    return offload_.gains(candidates, sample, distances_.data());
  }

  const SeedDistances& distances() const override { return distances_; }

 private:
  Offload& offload_;
  SeedDistances distances_;
  bool is_first_ = true;
};

}  // namespace

template <class T>
std::unique_ptr<Assigner> make_offloaded_assigner(RowStore<T>& store, Offload& offload) {
  return std::make_unique<OffloadedAssigner<T>>(store, offload);
}

template std::unique_ptr<Assigner> make_offloaded_assigner(RowStore<float>&, Offload&);
template std::unique_ptr<Assigner> make_offloaded_assigner(RowStore<double>&, Offload&);

std::unique_ptr<Seeder> make_offloaded_seeder(const Job& job, Offload& offload, Workers& workers) {
  return std::make_unique<OffloadedSeeder>(job, offload, workers);
}

}  // namespace nucleate::cpu
