#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/passes.hpp"
#include "backend/cpu/tree/box_tree.hpp"

namespace nucleate::cpu {

/// Each box knows the largest distance from one of its rows to a seed. A row that is farther than
/// that from the box can lower none of them.
class TreeSeeder final : public Seeder {
 public:
  TreeSeeder(const BoxTree& tree, const Job& job, Workers& workers);

  void add_seeds(MatrixView seeds) override;
  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override;
  const SeedDistances& distances() const override { return by_row_; }

 private:
  /// Calls `at_leaf(leaf, candidates, radius, worker)` wherever some of `rows` reach. It may lower
  /// the radius.
  template <class AtLeaf>
  void for_leaves_in_reach(MatrixView rows, const AtLeaf& at_leaf);
  template <class AtLeaf>
  void descend(std::size_t index, Candidates candidates, std::size_t depth, std::size_t worker,
               const AtLeaf& at_leaf);
  void find_positions(std::size_t rows);

  const BoxTree& tree_;
  Workers& workers_;
  SeedDistances by_row_;
  std::vector<double> distances_;
  std::vector<std::array<double, kFanOut>> radii_;  ///< Squared; by node and child.
  std::vector<Sieve> sieves_;
  Buffer<std::uint32_t> positions_;  ///< By row.
  std::vector<double> masses_;       ///< Of the sample; zero between calls.
};

}  // namespace nucleate::cpu
