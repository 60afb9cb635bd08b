#include "backend/cpu/tree/tree_labels.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace nucleate::cpu {

TreeLabels::TreeLabels(const BoxTree& tree, Workers& workers, OnChanges on_changes)
    : tree_(tree),
      workers_(workers),
      on_changes_(std::move(on_changes)),
      labels_(large_vector(tree.positions(), kNobody)),
      memos_(tree.node_count(), owned_by(kNobody)),
      sieves_(workers.count()) {}

TreeLabels::Memo TreeLabels::owned_by(std::int32_t owner) {
  Memo memo{.count = owner == kNobody ? ~0U : 1, .candidates = {owner}};
  std::ranges::fill(memo.owners, owner);
  return memo;
}

void TreeLabels::assign(Candidates centers, const std::uint8_t* has_moved) {
  has_moved_ = has_moved;
  const auto sift = [&](std::size_t node, Candidates candidates, std::uint8_t* masks) {
    std::int32_t leaders[kFanOut];
    tree_.kernels().sift(tree_.boxes(node), candidates, masks, leaders);
  };
  const auto visit_branch = [&](std::size_t node, Candidates candidates, std::size_t worker) {
    visit(node, candidates, 0, worker);
  };
  tree_.for_branches(centers, sift, visit_branch, workers_);
}

bool TreeLabels::any_moved(const std::int32_t* list, std::size_t count) const {
  return std::any_of(list, list + count, [&](std::int32_t c) { return has_moved_[c] != 0; });
}

void TreeLabels::visit(std::size_t index, Candidates candidates, std::size_t depth,
                       std::size_t worker) {
  Memo& memo = memos_[index];
  if (memo.count <= kRemembered && !any_moved(candidates.list, candidates.count) &&
      !any_moved(memo.candidates, memo.count)) {
    return;
  }
  memo.count = static_cast<std::uint32_t>(candidates.count);
  if (memo.count <= kRemembered) std::copy_n(candidates.list, memo.count, memo.candidates);

  const TreeNode& node = tree_.node(index);
  const Sieve::Level level = sieves_[worker].level(depth, candidates);
  std::int32_t leaders[kFanOut];
  const unsigned contested =
      tree_.kernels().sift(tree_.boxes(index), candidates, level.masks, leaders);
  unsigned pending = contested;
  for (std::size_t child = 0; child < kFanOut; ++child) {
    pending |= (leaders[child] != memo.owners[child] ? 1U : 0U) << child;
  }
  for (pending &= (1U << node.count) - 1; pending != 0; pending &= pending - 1) {
    const std::size_t child = std::countr_zero(pending);
    if ((contested >> child & 1U) == 0) {
      memo.owners[child] = leaders[child];
      label(node, child, {candidates.centers, &leaders[child], 1}, worker);
      continue;
    }
    const std::int32_t owner = std::exchange(memo.owners[child], kNobody);
    if (node.steps[child] == 0) {
      label(node, child, level.of_child(child), worker);
    } else {
      if (owner != kNobody) memos_[index + node.steps[child]] = owned_by(owner);
      visit(index + node.steps[child], level.of_child(child), depth + 1, worker);
    }
  }
}

void TreeLabels::label(const TreeNode& node, std::size_t child, Candidates candidates,
                       std::size_t worker) {
  Change changes[kMaxLabelledRows];
  const std::size_t end = node.starts[child + 1];
  for (std::size_t begin = node.starts[child]; begin < end; begin += kMaxLabelledRows) {
    const Leaf leaf = tree_.leaf(node, begin, std::min(end, begin + kMaxLabelledRows));
    std::int32_t* labels = &labels_[leaf.position];
    const std::size_t count = tree_.kernels().label(leaf, candidates, labels, changes);
    if (count > 0) on_changes_(leaf, {changes, count}, labels, worker);
    sieves_[worker].count_pairs(leaf.count * candidates.count, workers_);
  }
}

}  // namespace nucleate::cpu
