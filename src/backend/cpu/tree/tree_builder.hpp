#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "backend/cpu/tree/box_tree.hpp"
#include "backend/cpu/tree/grid_sorter.hpp"

namespace nucleate::cpu {

/// Builds a `BoxTree` from the top, by halving boxes.
template <class T, std::size_t Cols>
class TreeBuilder {
 public:
  TreeBuilder(BoxTree& tree, MatrixView points, std::size_t node_rows, Workers& workers)
      : tree_(tree),
        points_(points),
        workers_(workers),
        node_rows_(node_rows),
        branch_rows_(
            std::clamp(points.rows() / (16 * workers.count()), 8 * node_rows, 128 * node_rows)),
        keys_(points.rows()) {}

  void build() {
    const auto rows = static_cast<std::uint32_t>(points_.rows());
    std::iota(tree_.order_.data(), tree_.order_.data() + rows, 0);
    keys_[0] = keys_[rows - 1] = 0;
    Sorter sorter(points_);
    grow_crown({0, rows}, sorter);
    sorter = Sorter(points_);

    tree_.crown_size_ = tree_.nodes_.size();
    // An odd number of cache lines, so that the columns do not compete for the same sets.
    tree_.positions_ = ((rows + branches_.size() * kLeafOverrun) | 31) + 17;
    tree_.columns_ = Buffer<std::byte>(tree_.positions_ * Cols * sizeof(T));
    workers_.for_ranges({branches_.size(), 30 * rows / branches_.size()}, [&](Range range) {
      Workers alone = workers_.lane();
      Sorter own(points_);
      for (std::size_t i = range.begin; i < range.end; ++i) {
        Branch& branch = branches_[i];
        branch.shift = static_cast<std::uint32_t>(i * kLeafOverrun);
        branch.box = grow_branch(branch.rows, branch, own, alone);
        for (std::size_t col = 0; col < Cols; ++col) {
          std::fill_n(column(col) + branch.rows.end + branch.shift, kLeafOverrun, T{});
        }
      }
    });
    join();
  }

 private:
  using Sorter = GridSorter<T, Cols>;
  using Bounds = Box<T, Cols>;
  static constexpr std::size_t kBoxValues = 2 * Cols * kFanOut;

  struct Run {
    std::uint32_t begin;
    std::uint32_t end;
    bool is_divisible = true;

    /// 0 if it cannot be halved.
    std::size_t excess() const { return is_divisible ? end - begin : 0; }
  };

  struct Branch {
    Run rows;
    std::uint32_t shift = 0;
    Bounds box = {};
    std::vector<TreeNode> nodes = {};
    std::vector<double> boxes = {};
  };

  T* column(std::size_t col) const {
    return reinterpret_cast<T*>(tree_.columns_.data()) + col * tree_.positions_;
  }

  /// Halves the longest run until none is above `most` rows, or there are `kFanOut`.
  TreeNode divide(Run whole, std::size_t most, std::array<Run, kFanOut>& runs, Sorter& sorter,
                  Workers& workers) {
    runs[0] = whole;
    std::uint32_t count = 1;
    while (count < kFanOut) {
      Run* run = std::ranges::max_element(runs.data(), runs.data() + count, {}, &Run::excess);
      if (run->excess() <= most) break;
      auto* first = &keys_[run->begin];
      auto* last = &keys_[run->end - 1];
      if (*first == *last &&
          !sorter.sort({&tree_.order_[run->begin], run->excess()}, first, workers)) {
        run->is_divisible = false;
        continue;
      }
      const auto bit = std::bit_floor<unsigned>(*first ^ *last);
      const auto middle = static_cast<std::uint32_t>(
          std::partition_point(first, last, [bit](unsigned key) { return (key & bit) == 0; }) -
          keys_.data());
      std::copy_backward(run, runs.data() + count, runs.data() + count + 1);
      run[0].end = run[1].begin = middle;
      ++count;
    }
    TreeNode node{.count = count, .starts = {whole.begin}};
    for (std::size_t i = 0; i < count; ++i) node.starts[i + 1] = runs[i].end;
    return node;
  }

  /// Leaves a step of 0 for each branch.
  void grow_crown(Run rows, Sorter& sorter) {
    if (rows.excess() <= branch_rows_) return branches_.push_back({rows});
    std::array<Run, kFanOut> runs;
    const std::size_t index = tree_.nodes_.size();
    tree_.nodes_.push_back(divide(rows, branch_rows_, runs, sorter, workers_));
    for (std::size_t child = 0; child < tree_.nodes_[index].count; ++child) {
      const std::size_t next = tree_.nodes_.size();
      grow_crown(runs[child], sorter);
      if (tree_.nodes_.size() > next) tree_.nodes_[index].steps[child] = next - index;
    }
  }

  /// A node of at most `node_rows_` has leaves for children, unless the rows fall very unevenly.
  Bounds grow_branch(Run rows, Branch& branch, Sorter& sorter, Workers& workers) {
    const bool is_last = rows.excess() <= node_rows_;
    std::array<Run, kFanOut> runs;
    TreeNode node = divide(rows, is_last ? 1 + node_rows_ / 16 : node_rows_, runs, sorter, workers);
    node.shift = branch.shift;
    const std::size_t index = branch.nodes.size();
    branch.nodes.emplace_back();
    branch.boxes.resize(branch.boxes.size() + kBoxValues);
    Bounds whole;
    for (std::size_t child = 0; child < node.count; ++child) {
      const bool is_leaf = runs[child].excess() <= node_rows_ / 4;
      if (!is_leaf) node.steps[child] = branch.nodes.size() - index;
      const Bounds box = is_leaf ? fill_leaf(runs[child], branch.shift)
                                 : grow_branch(runs[child], branch, sorter, workers);
      write_box(box, &branch.boxes[index * kBoxValues + child]);
      whole.cover(box);
    }
    branch.nodes[index] = node;
    return whole;
  }

  Bounds fill_leaf(Run rows, std::size_t shift) {
    const MatrixView points = points_;
    const std::size_t stride = tree_.positions_;
    T* values = column(0) + shift;
    Bounds box;
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      const T* row = row_of<T>(points, tree_.order_[i]);
      box.cover(row, row);
      for (std::size_t col = 0; col < Cols; ++col) values[col * stride + i] = row[col];
    }
    return box;
  }

  static void write_box(const Bounds& box, double* lane) {
    for (std::size_t col = 0; col < Cols; ++col) {
      lane[col * kFanOut] = box.low[col];
      lane[(Cols + col) * kFanOut] = box.high[col];
    }
  }

  /// Appends the branches to the crown, and gives that its boxes.
  void join() {
    std::size_t total = tree_.crown_size_;
    for (const Branch& branch : branches_) total += branch.nodes.size();
    tree_.nodes_.reserve(total);
    tree_.boxes_.reserve(total * kBoxValues);
    tree_.boxes_.resize(tree_.crown_size_ * kBoxValues);
    Branch* next = branches_.data();
    tree_.crown_size_ == 0 ? append(*next) : join_below(0, next);
  }

  Bounds append(Branch& branch) {
    tree_.nodes_.insert(tree_.nodes_.end(), branch.nodes.begin(), branch.nodes.end());
    tree_.boxes_.insert(tree_.boxes_.end(), branch.boxes.begin(), branch.boxes.end());
    return std::exchange(branch, {}).box;
  }

  Bounds join_below(std::size_t index, Branch*& next) {
    Bounds whole;
    for (std::size_t child = 0; child < tree_.nodes_[index].count; ++child) {
      std::uint32_t& step = tree_.nodes_[index].steps[child];
      const bool is_branch = step == 0;
      if (is_branch) step = tree_.nodes_.size() - index;
      const Bounds box = is_branch ? append(*next++) : join_below(index + step, next);
      write_box(box, &tree_.boxes_[index * kBoxValues + child]);
      whole.cover(box);
    }
    return whole;
  }

  BoxTree& tree_;
  MatrixView points_;
  Workers& workers_;
  std::size_t node_rows_;
  std::size_t branch_rows_;
  /// A run whose first and last keys are equal has yet to be sorted.
  Buffer<typename Sorter::Key> keys_;
  std::vector<Branch> branches_;
};

}  // namespace nucleate::cpu
