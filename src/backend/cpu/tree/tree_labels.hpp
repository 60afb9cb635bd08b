#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/tree/box_tree.hpp"

namespace nucleate::cpu {

/// The labels of a tree's rows, from pass to pass. A pass goes down only where several centres
/// compete, and one of them, or of those before, has moved.
class TreeLabels {
 public:
  /// Workers may call it at once. The changes and the labels go by place in the leaf.
  using OnChanges = std::function<void(const Leaf&, std::span<const Change>,
                                       const std::int32_t* labels, std::size_t worker)>;

  TreeLabels(const BoxTree& tree, Workers& workers, OnChanges on_changes);

  /// `has_moved` goes by centre.
  void assign(Candidates centers, const std::uint8_t* has_moved);

 private:
  static constexpr std::int32_t kNobody = -1;
  static constexpr std::size_t kRemembered = 23;

  /// What the last visit to a node found.
  struct Memo {
    std::int32_t owners[kFanOut];  ///< Of all a child's rows. Its own memo is then out of date.
    std::uint32_t count;           ///< Of candidates, which are kept if they fit.
    std::int32_t candidates[kRemembered];
  };

  static Memo owned_by(std::int32_t owner);
  bool any_moved(const std::int32_t* list, std::size_t count) const;
  void visit(std::size_t index, Candidates candidates, std::size_t depth, std::size_t worker);
  void label(const TreeNode& node, std::size_t child, Candidates candidates, std::size_t worker);

  const BoxTree& tree_;
  Workers& workers_;
  OnChanges on_changes_;
  std::vector<std::int32_t> labels_;
  std::vector<Memo> memos_;
  std::vector<Sieve> sieves_;
  const std::uint8_t* has_moved_ = nullptr;
};

}  // namespace nucleate::cpu
