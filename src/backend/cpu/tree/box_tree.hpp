// Rows of few columns, sorted into nested boxes, so that a centre that is far from a box is ruled
// out for all its rows at once. The tree's shape changes no result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/kernels/box_kernels.hpp"
#include "backend/cpu/tree/sieve.hpp"
#include "core/buffer.hpp"
#include "core/workers.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate::cpu {

struct TreeNode {
  std::uint32_t count;                ///< Of children.
  std::uint32_t starts[kFanOut + 1];  ///< Of their rows, in the sorted order.
  std::uint32_t steps[kFanOut];       ///< From this node to each child's; 0 for a leaf.
  std::uint32_t shift;                ///< From the sorted order to positions.
};

/// The first nodes are the *crown*, parents before children, and have no leaves. Below it are
/// *branches*, the units of parallel work. Their positions lie `kLeafOverrun` apart.
class BoxTree {
 public:
  static constexpr std::size_t kMaxRows = std::size_t{1} << 31;

  /// The values must be finite. Tests ask for a smaller `node_rows`, to get deep trees.
  BoxTree(MatrixView points, const Kernels& kernels, std::size_t node_rows, Workers& workers);

  /// Of the tree and of those who use it, with room to spare.
  static std::size_t bytes_per_row(MatrixView points, bool is_seeded);

  const BoxKernels& kernels() const { return kernels_; }
  std::size_t cols() const { return cols_; }
  /// The size of an array in the tree's order.
  std::size_t positions() const { return positions_; }
  std::size_t node_count() const { return nodes_.size(); }
  std::size_t crown_size() const { return crown_size_; }
  const TreeNode& node(std::size_t index) const { return nodes_[index]; }
  const double* boxes(std::size_t index) const { return &boxes_[index * 2 * cols_ * kFanOut]; }

  /// The rows from `begin` to `end` in the sorted order, which lie in the branch of `node`.
  Leaf leaf(const TreeNode& node, std::size_t begin, std::size_t end) const {
    const std::size_t position = begin + node.shift;
    return {&columns_[position * value_bytes_], positions_, end - begin, &order_[begin], position};
  }
  Leaf leaf(const TreeNode& node, std::size_t child) const {
    return leaf(node, node.starts[child], node.starts[child + 1]);
  }

  using Sift = std::function<void(std::size_t node, Candidates, std::uint8_t* masks)>;
  using Visit = std::function<void(std::size_t node, Candidates, std::size_t worker)>;
  /// Sifts the candidates down through the crown, then visits the branches that keep any.
  void for_branches(Candidates all, const Sift& sift, const Visit& visit, Workers& workers) const;

 private:
  template <class T, std::size_t Cols>
  friend class TreeBuilder;

  const BoxKernels& kernels_;
  std::size_t cols_;
  std::size_t value_bytes_;
  std::size_t positions_ = 0;
  std::size_t crown_size_ = 0;
  std::vector<TreeNode> nodes_;
  std::vector<double> boxes_;
  Buffer<std::uint32_t> order_;
  Buffer<std::byte> columns_;
};

}  // namespace nucleate::cpu
