#include "backend/cpu/tree/tree_seeder.hpp"
#include "backend/gain_counters.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace nucleate::cpu {
namespace {

constexpr double kUnreached = std::numeric_limits<double>::infinity();

}  // namespace

TreeSeeder::TreeSeeder(const BoxTree& tree, const Job& job, Workers& workers)
    : tree_(tree),
      workers_(workers),
      by_row_(job.points.rows(), job.weights, workers),
      distances_(large_vector(tree.positions(), kUnreached)),
      radii_(tree.node_count()),
      sieves_(workers.count()) {
  for (std::size_t node = 0; node < radii_.size(); ++node) {
    std::fill_n(radii_[node].begin(), tree.node(node).count, kUnreached);
  }
}

void TreeSeeder::add_seeds(MatrixView seeds) {
  for_leaves_in_reach(seeds, [&](const Leaf& leaf, Candidates near, double& radius, std::size_t) {
    radius = tree_.kernels().lower(leaf, near, &distances_[leaf.position], by_row_.data());
  });
  for (std::size_t index = tree_.crown_size(); index-- > 0;) {
    const TreeNode& node = tree_.node(index);
    for (std::size_t child = 0; child < node.count; ++child) {
      radii_[index][child] = std::ranges::max(radii_[index + node.steps[child]]);
    }
  }
  by_row_.rescale(std::ranges::max(radii_.front()));
}

std::vector<std::uint64_t> TreeSeeder::gains(MatrixView candidates,
                                             std::span<const SampledRow> sample) {
  if (masses_.empty()) {
    masses_ = large_vector(tree_.positions(), 0.0);
    find_positions(by_row_.size());
  }
  const auto set_masses = [&](double factor) {
    workers_.for_ranges({sample.size(), 8}, [&](Range range) {
      for (const auto [row, mass] : sample.subspan(range.begin, range.size())) {
        masses_[positions_[row]] = factor * static_cast<double>(static_cast<std::int64_t>(mass));
      }
    });
  };
  set_masses(1);
  GainCounters gains(candidates.rows(), workers_.count());
  for_leaves_in_reach(
      candidates, [&](const Leaf& leaf, Candidates near, double, std::size_t worker) {
        const double* masses = &masses_[leaf.position];
        tree_.kernels().gain(leaf, near, &distances_[leaf.position], masses, gains.of(worker));
      });
  set_masses(0);
  return gains.totals();
}

void TreeSeeder::find_positions(std::size_t rows) {
  positions_ = Buffer<std::uint32_t>(rows);
  const std::size_t first = tree_.crown_size();
  workers_.for_ranges({tree_.node_count() - first, 500}, [&](Range range) {
    for (std::size_t index = first + range.begin; index < first + range.end; ++index) {
      const TreeNode& node = tree_.node(index);
      for (std::size_t child = 0; child < node.count; ++child) {
        if (node.steps[child] != 0) continue;
        const Leaf leaf = tree_.leaf(node, child);
        for (std::size_t i = 0; i < leaf.count; ++i) positions_[leaf.rows[i]] = leaf.position + i;
      }
    }
  });
}

template <class AtLeaf>
void TreeSeeder::for_leaves_in_reach(MatrixView rows, const AtLeaf& at_leaf) {
  const Matrix values(ElementType::float64, rows);
  std::vector<std::int32_t> list(rows.rows());
  std::ranges::iota(list, 0);
  const auto sift = [&](std::size_t node, Candidates candidates, std::uint8_t* masks) {
    tree_.kernels().reach(tree_.boxes(node), radii_[node].data(), candidates, masks);
  };
  const auto visit = [&](std::size_t node, Candidates candidates, std::size_t worker) {
    descend(node, candidates, 0, worker, at_leaf);
  };
  tree_.for_branches({values.doubles().data(), list.data(), list.size()}, sift, visit, workers_);
}

template <class AtLeaf>
void TreeSeeder::descend(std::size_t index, Candidates candidates, std::size_t depth,
                         std::size_t worker, const AtLeaf& at_leaf) {
  const TreeNode& node = tree_.node(index);
  auto& radii = radii_[index];
  const Sieve::Level level = sieves_[worker].level(depth, candidates);
  tree_.kernels().reach(tree_.boxes(index), radii.data(), candidates, level.masks);
  unsigned reached =
      std::accumulate(level.masks, level.masks + candidates.count, 0U, std::bit_or{});
  for (; reached != 0; reached &= reached - 1) {
    const std::size_t child = std::countr_zero(reached);
    const Candidates near = level.of_child(child);
    if (const std::size_t step = node.steps[child]; step != 0) {
      descend(index + step, near, depth + 1, worker, at_leaf);
      radii[child] = std::ranges::max(radii_[index + step]);
    } else {
      const Leaf leaf = tree_.leaf(node, child);
      at_leaf(leaf, near, radii[child], worker);
      sieves_[worker].count_pairs(leaf.count * near.count, workers_);
    }
  }
}

}  // namespace nucleate::cpu
