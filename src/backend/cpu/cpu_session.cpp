#include "backend/cpu/cpu_session.hpp"

#include <algorithm>
#include <utility>

#include "backend/cpu/screen_assigner.hpp"
#include "backend/cpu/screen_seeder.hpp"
#include "backend/cpu/tree/tree_assigner.hpp"
#include "backend/cpu/tree/tree_seeder.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

template <class T>
class CpuSession final : public Session {
 public:
  CpuSession(const Job& job, const Kernels& kernels, Workers& workers, const Overrides& overrides)
      : store_(job, kernels, workers, overrides), weights_(job.weights) {}

  std::string_view device() const override { return "cpu"; }

  void add_seeds(MatrixView seeds) override {
    if (!seeder_ && store_.plan().tree_rows != 0) {
      seeder_ = std::make_unique<TreeSeeder>(store_.tree(), store_.job(), store_.workers());
    }
    if (!seeder_) seeder_ = std::make_unique<ScreenSeeder<T>>(store_);
    seeder_->add_seeds(seeds);
  }

  std::vector<Draw> draw(std::span<const std::uint64_t> random_bits) override {
    return seeder_->distances().draw(random_bits);
  }

  std::vector<SampledRow> sample(std::size_t size, std::uint64_t random_bits) override {
    return seeder_->distances().sample(size, random_bits);
  }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    return seeder_->gains(candidates, sample);
  }

  void assign(MatrixView centers) override {
    if (store_.job().purpose == Purpose::query) store_.admit_centers(centers);
    seeder_.reset();
    if (!assigner_ && store_.plan().tree_rows != 0) assigner_ = make_tree_assigner(store_);
    if (!assigner_) assigner_ = std::make_unique<ScreenAssigner<T>>(store_);
    assigner_->assign(centers);
  }

  ClusterSums& sums() override { return assigner_->sums(); }

  std::span<const std::int32_t> labels() override { return assigner_->labels(); }

  std::vector<std::int32_t> take_labels() override {
    std::vector<std::int32_t> labels = std::move(assigner_->labels());
    assigner_.reset();
    return labels;
  }

  ExactSum loss(MatrixView centers) override { return weighted_sum(centers, labels().data()); }

  FarRows farthest(MatrixView centers, std::size_t count) override {
    std::vector far(store_.workers().count(), FarRows(count));
    measure(centers, labels().data(), [&](Range rows, const double* distances) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        if (weights_[row] > 0)
          far[rows.worker].offer({row, labels()[row], distances[row - rows.begin]});
      }
    });
    for (std::size_t worker = 1; worker < far.size(); ++worker) {
      for (const FarRow& row : far[worker].sorted()) far.front().offer(row);
    }
    return far.front();
  }

  std::vector<double> squared_distances(MatrixView centers) override {
    std::vector<double> all = large_vector(store_.job().points.rows(), 0.0);
    measure(centers, labels().data(), [&](Range rows, const double* distances) {
      std::copy_n(distances, rows.size(), &all[rows.begin]);
    });
    return all;
  }

  ExactSum loss_about(MatrixView point) override { return weighted_sum(point, nullptr); }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    store_.admit_centers(centers);
    Panels<T> panels(store_, centers.rows());
    const Centers<T> packed = panels.pack(Method::float_panels, row_of<T>(centers, 0));
    const std::size_t row_bytes = centers.rows() * size_of(out_type);
    store_.scan(
        Method::float_panels, packed, Coverage::all_rows, [&](Range rows, const Scan<T>& scan) {
          store_.screens().all_distances(scan,
                                         static_cast<std::byte*>(out) + rows.begin * row_bytes,
                                         out_type == ElementType::float64);
          return Tally{};
        });
  }

 private:
  /// Calls `use` with each block's reference distances: to the labelled centres, or to the first.
  template <class Use>
  void measure(MatrixView centers, const std::int32_t* labels, const Use& use) {
    store_.for_blocks(2 * store_.costs().pair(), [&](Range rows, RowBlock<T> block) {
      double* distances = store_.workspace(rows.worker).distances();
      store_.exact().labelled_distances(block, centers.cols(), row_of<T>(centers, 0),
                                        labels == nullptr ? nullptr : labels + rows.begin,
                                        distances);
      use(rows, distances);
    });
  }

  ExactSum weighted_sum(MatrixView centers, const std::int32_t* labels) {
    std::vector<ExactSum> sums(store_.workers().count());
    measure(centers, labels, [&](Range rows, const double* distances) {
      ExactSum& sum = sums[rows.worker];
      for (std::size_t i = 0; i < rows.size(); ++i)
        sum.add(weights_[rows.begin + i] * distances[i]);
    });
    for (std::size_t worker = 1; worker < sums.size(); ++worker) sums.front().add(sums[worker]);
    return sums.front();
  }

  RowStore<T> store_;
  const Weights& weights_;
  std::unique_ptr<Seeder> seeder_;
  std::unique_ptr<Assigner> assigner_;
};

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, const Kernels& kernels, Workers& workers,
                                      const Overrides& overrides) {
  return with_element_type(job.center_type, [&]<class T>(T) -> std::unique_ptr<Session> {
    return std::make_unique<CpuSession<T>>(job, kernels, workers, overrides);
  });
}

}  // namespace nucleate::cpu
