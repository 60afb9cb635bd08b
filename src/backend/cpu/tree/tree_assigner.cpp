#include "backend/cpu/tree/tree_assigner.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

#include "backend/cpu/sum_keeper.hpp"
#include "backend/cpu/tree/tree_labels.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

/// The centres as the kernels take them.
class TreeCenters {
 public:
  TreeCenters(std::size_t count, std::size_t cols)
      : cols_(cols),
        values_(count * cols, std::numeric_limits<double>::quiet_NaN()),
        has_moved_(count),
        firsts_(std::bit_ceil(4 * count)) {}

  /// No box can rule out a copy of its leader, and only the first can win: so the rest are left
  /// out.
  template <class T>
  Candidates follow(const T* centers) {
    std::ranges::fill(firsts_, -1);
    distinct_.clear();
    for (std::size_t c = 0; c < has_moved_.size(); ++c) {
      double* center = &values_[c * cols_];
      std::uint64_t hash = 0;
      bool has_moved = false;
      for (std::size_t col = 0; col < cols_; ++col) {
        has_moved |= center[col] != centers[c * cols_ + col];
        center[col] = centers[c * cols_ + col];
        hash = (std::rotl(hash, 32) ^ std::bit_cast<std::uint64_t>(center[col])) * kMixer;
      }
      has_moved_[c] = has_moved ? 1 : 0;
      std::size_t slot = hash >> std::countl_zero(firsts_.size() - 1);
      while (firsts_[slot] >= 0 &&
             !std::equal(center, center + cols_, &values_[firsts_[slot] * cols_])) {
        slot = (slot + 1) & (firsts_.size() - 1);
      }
      if (firsts_[slot] < 0) distinct_.push_back(firsts_[slot] = static_cast<std::int32_t>(c));
    }
    return {values_.data(), distinct_.data(), distinct_.size()};
  }

  const std::uint8_t* has_moved() const { return has_moved_.data(); }

 private:
  static constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;

  std::size_t cols_;
  std::vector<double> values_;
  std::vector<std::uint8_t> has_moved_;
  std::vector<std::int32_t> firsts_;  ///< A hash table.
  std::vector<std::int32_t> distinct_;
};

template <class T>
class TreeAssigner final : public Assigner {
 public:
  explicit TreeAssigner(RowStore<T>& store)
      : store_(store),
        labels_(large_vector<std::int32_t>(store.job().points.rows(), -1)),
        centers_(store.job().n_clusters, store.job().points.cols()) {
    if (store.job().purpose == Purpose::query) return;
    sums_.emplace(store);
    tree_labels_.emplace(store.tree(), store.workers(), std::bind_front(&TreeAssigner::move, this));
  }

  void assign(MatrixView centers) override {
    const Candidates all = centers_.follow(row_of<T>(centers, 0));
    if (!sums_) return label_by_parts(all);
    tree_labels_->assign(all, centers_.has_moved());
    sums_->gather();
  }

  std::vector<std::int32_t>& labels() override { return labels_; }
  ClusterSums& sums() override { return sums_->sums(); }

 private:
  void move(const Leaf& leaf, std::span<const Change> changes, const std::int32_t* labels,
            std::size_t worker) {
    for (const Change change : changes) labels_[leaf.rows[change.row]] = labels[change.row];
    if (changes.size() >= 8 + leaf.count / 8) {
      return move_together(leaf, changes, labels, worker);
    }
    const std::size_t cols = store_.space().cols;
    T values[kMaxTreeCols];
    for (const auto [place, from] : changes) {
      for (std::size_t col = 0; col < cols; ++col) {
        values[col] = static_cast<const T*>(leaf.values)[col * leaf.stride + place];
      }
      sums_->move(values, store_.job().weights[leaf.rows[place]], from, labels[place], worker);
    }
  }

  /// A cluster at a time, in vectors.
  void move_together(const Leaf& leaf, std::span<const Change> changes, const std::int32_t* labels,
                     std::size_t worker) {
    const Weights& all_weights = store_.job().weights;
    const auto deposit_rows = store_.tree().kernels().deposit_rows;
    double weights[kMaxLabelledRows];
    std::int32_t clusters[kMaxLabelledRows];
    const auto deposit = [&](double sign, auto cluster_of) {
      std::fill_n(clusters, round_up(leaf.count, kFanOut), -1);
      std::int32_t distinct[kMaxLabelledRows];
      std::int32_t* end = distinct;
      std::int32_t last = -1;
      for (const Change change : changes) {
        const std::int32_t cluster = clusters[change.row] = cluster_of(change);
        weights[change.row] = sign * all_weights[leaf.rows[change.row]];
        if (cluster != last && std::find(distinct, end, cluster) == end) *end++ = cluster;
        last = cluster;
      }
      for (const std::int32_t cluster : std::span(distinct, end)) {
        sums_->edit(cluster, worker, [&](const SumLayout& layout, double* record) {
          deposit_rows(leaf, weights, clusters, cluster, layout, record);
        });
      }
    };
    if (changes.front().from >= 0) deposit(-1, [](Change change) { return change.from; });
    deposit(1, [&](Change change) { return labels[change.row]; });
  }

  void label_by_parts(Candidates all) {
    const MatrixView points = store_.job().points;
    store_.check_rows();
    const std::size_t parts = ceil_div(points.rows(), store_.plan().tree_rows);
    store_.workers().for_ranges({parts, 40 * points.rows() / parts}, [&](Range range) {
      Workers alone = store_.workers().lane();
      for (std::size_t part = range.begin; part < range.end; ++part) {
        const std::size_t first = points.rows() * part / parts;
        const MatrixView rows = slice(points, first, points.rows() * (part + 1) / parts - first);
        const BoxTree tree(rows, store_.kernels(), store_.plan().node_rows, alone);
        const auto copy = [out = &labels_[first]](const Leaf& leaf, std::span<const Change>,
                                                  const std::int32_t* labels, std::size_t) {
          for (std::size_t i = 0; i < leaf.count; ++i) out[leaf.rows[i]] = labels[i];
        };
        TreeLabels(tree, alone, copy).assign(all, centers_.has_moved());
      }
    });
  }

  RowStore<T>& store_;
  std::vector<std::int32_t> labels_;
  TreeCenters centers_;
  std::optional<SumKeeper<T>> sums_;
  std::optional<TreeLabels> tree_labels_;
};

}  // namespace

template <class T>
std::unique_ptr<Assigner> make_tree_assigner(RowStore<T>& store) {
  return std::make_unique<TreeAssigner<T>>(store);
}

template std::unique_ptr<Assigner> make_tree_assigner(RowStore<float>&);
template std::unique_ptr<Assigner> make_tree_assigner(RowStore<double>&);

}  // namespace nucleate::cpu
