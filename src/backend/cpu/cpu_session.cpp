#include "backend/cpu/cpu_session.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/cpu/instruction_sets.hpp"
#include "backend/cpu/screen_assigner.hpp"
#include "backend/cpu/screen_seeder.hpp"
#include "backend/cpu/tree/tree_assigner.hpp"
#include "backend/cpu/tree/tree_seeder.hpp"
#include "backend/loss_sums.hpp"
#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate::cpu {
namespace {

template <class T>
class CpuSession final : public Session {
 public:
  CpuSession(const Job& job, const Kernels& kernels, Workers& workers, const Overrides& overrides,
             std::unique_ptr<Offload> offload)
      : store_(job, kernels, workers, overrides),
        weights_(job.weights),
        offload_(std::move(offload)) {}

  std::string_view device() const override {
    return offload_ != nullptr ? offload_->device() : "cpu";
  }
  Matrix rows(std::span<const std::size_t> rows) override {
    return gather_rows(store_.job().points, rows);
  }

  void add_seeds(MatrixView seeds) override {
    if (!seeder_) seeder_ = make_seeder();
    seeder_->add_seeds(seeds);
  }

  const SeedDistances& seed_distances() const override { return seeder_->distances(); }

  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override {
    return seeder_->gains(candidates, sample);
  }

  void assign(MatrixView centers) override {
    if (store_.job().purpose == Purpose::query) store_.admit_centers(centers);
    seeder_.reset();
    if (!assigner_) assigner_ = make_assigner();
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

  void write_distances(MatrixView centers, double* out) override {
    measure(centers, labels().data(), [&](Range rows, const double* distances) {
      std::transform(distances, distances + rows.size(), out + rows.begin,
                     [](double x) { return std::sqrt(x); });
    });
  }

  ExactSum loss_about(MatrixView point) override { return weighted_sum(point, nullptr); }

  void all_distances(MatrixView centers, void* out, ElementType out_type) override {
    const std::size_t rows = store_.job().points.rows();
    // Long centres that outgrow the cache are better read once than once for each block of rows.
    const bool are_many = centers.cols() >= 128 && centers.rows() * row_bytes_of(centers) > 8 << 20;
    if (rows <= (are_many ? 2048 : 256) && centers.rows() >= 64 + 4 * rows &&
        centers.cols() >= 16 && store_.job().max_memory == 0) {
      return with_element_type(out_type, [&]<class Out>(Out) {
        distances_of_few_rows(centers, static_cast<Out*>(out));
      });
    }
    store_.admit_centers(centers);
    const Method method = store_.costs().for_all_distances(centers.rows());
    Panels<T> panels(store_, centers.rows());
    const Centers<T> packed = panels.pack(method, row_of<T>(centers, 0));
    const std::size_t row_bytes = centers.rows() * size_of(out_type);
    store_.scan(method, packed, Coverage::all_rows, [&](Range rows, const Scan<T>& scan) {
      store_.screens().all_distances(scan, static_cast<std::byte*>(out) + rows.begin * row_bytes,
                                     out_type == ElementType::float64);
      return Tally{};
    });
  }

  void rank(MatrixView centers, std::int32_t* labels, double* distances) override {
    store_.admit_centers(centers);
    Panels<T> panels(store_, centers.rows());
    const bool measures_all = store_.plan().measures_all;
    Method method = store_.plan().method;
    Centers<T> packed = panels.pack(method, row_of<T>(centers, 0));
    if (method == Method::code_panels &&
        store_.costs().loses_to_floats(method, store_.try_codes(packed))) {
      method = store_.plan().fallback;
      packed = panels.pack(method, row_of<T>(centers, 0));
    }
    const std::size_t top = store_.job().top;
    store_.scan(
        method, packed, Coverage::all_rows,
        [&](Range rows, const Scan<T>& scan) {
          store_.screens().rank(
              scan, {top, labels + rows.begin * top, distances + rows.begin * top, measures_all});
          return Tally{};
        },
        top * (store_.costs().pair() + centers.rows() / 64 + 50));
  }

 private:
  /// Packing the centres would cost more than measuring them, so they and the rows change places.
  template <class Out>
  void distances_of_few_rows(MatrixView centers, Out* out) {
    store_.check_rows();
    const Matrix rows(kElementType<T>, store_.job().points);
    Panels<T> panels(store_, rows.rows());
    const Method method = store_.costs().for_all_distances(rows.rows());
    const Centers<T> packed = panels.pack(method, row_of<T>(rows, 0));
    constexpr std::size_t kRun = 60;
    std::vector found(store_.workers().count(), kNoMagnitudes);
    const Loop loop{ceil_div(centers.rows(), kRun), kRun * centers.cols() * packed.panel_count};
    store_.workers().for_ranges(loop, [&](Range runs) {
      Scan<T> scan = store_.empty_scan(method, packed, runs.worker);
      std::vector<Out> tile(kRun * rows.rows());
      for (std::size_t first = runs.begin * kRun; first < runs.end * kRun; first += kRun) {
        scan.rows = {row_of<T>(centers, first), centers.cols(),
                     std::min(kRun, centers.rows() - first)};
        found[runs.worker] =
            merged(found[runs.worker], magnitudes_of(slice(centers, first, scan.rows.count)));
        store_.screens().all_distances(scan, tile.data(), std::is_same_v<Out, double>);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
          for (std::size_t i = 0; i < scan.rows.count; ++i) {
            out[row * centers.rows() + first + i] = tile[i * rows.rows() + row];
          }
        }
      }
    });
    check_values(centers, std::ranges::fold_left(found, kNoMagnitudes, merged), kCentersName);
  }

  std::unique_ptr<Seeder> make_seeder() {
    if (offload_ != nullptr)
      return make_offloaded_seeder(store_.job(), *offload_, store_.workers());
    if (store_.plan().tree_rows == 0) return std::make_unique<ScreenSeeder<T>>(store_);
    return std::make_unique<TreeSeeder>(store_.tree(), store_.job(), store_.workers());
  }

  std::unique_ptr<Assigner> make_assigner() {
    if (offload_ != nullptr) return make_offloaded_assigner(store_, *offload_);
    if (store_.plan().tree_rows == 0) return std::make_unique<ScreenAssigner<T>>(store_);
    return make_tree_assigner(store_);
  }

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
    LossSums sums(weights_, store_.workers());
    measure(centers, labels,
            [&](Range rows, const double* distances) { sums.add(rows, distances); });
    return sums.total();
  }

  RowStore<T> store_;
  const Weights& weights_;
  std::unique_ptr<Offload> offload_;
  std::unique_ptr<Seeder> seeder_;
  std::unique_ptr<Assigner> assigner_;
};

std::unique_ptr<Session> open(const Job& job, const Kernels& kernels, Workers& workers,
                              const Overrides& overrides, std::unique_ptr<Offload> offload) {
  return with_element_type(job.center_type, [&]<class T>(T) -> std::unique_ptr<Session> {
    return std::make_unique<CpuSession<T>>(job, kernels, workers, overrides, std::move(offload));
  });
}

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, const Kernels& kernels, Workers& workers,
                                      const Overrides& overrides) {
  return open(job, kernels, workers, overrides, nullptr);
}

std::unique_ptr<Session> open_session(const Job& job, std::unique_ptr<Offload> offload,
                                      Workers& workers) {
  return open(job, *usable_kernels().front(), workers, {}, std::move(offload));
}

}  // namespace nucleate::cpu
