#include "backend/cpu/tree/box_tree.hpp"

#include <utility>

#include "backend/cpu/tree/tree_builder.hpp"
#include "core/few_columns.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {

BoxTree::BoxTree(MatrixView points, const Kernels& kernels, std::size_t node_rows, Workers& workers)
    : kernels_(kernels.boxes(points.cols(), points.type() == ElementType::float64)),
      cols_(points.cols()),
      value_bytes_(size_of(points.type())),
      order_(points.rows()) {
  Matrix copy;  // Sorting reads each row several times, in no order.
  if (!points.is_plain()) points = copy = Matrix(points.type(), points);
  with_element_type(points.type(), [&]<class T>(T) {
    with_columns<kMaxTreeCols>(cols_, [&](auto cols) {
      TreeBuilder<T, cols()>(*this, points, node_rows, workers).build();
    });
  });
}

std::size_t BoxTree::bytes_per_row(MatrixView points, bool is_seeded) {
  // The order; then the sort's keys, the labels, or seeding's distances, masses and positions.
  const std::size_t arrays = 4 + (is_seeded ? 20 : 8);
  const std::size_t nodes = 6 + 4 * points.cols();
  return (points.is_plain() ? 1 : 2) * row_bytes_of(points) + arrays + nodes;
}

void BoxTree::for_branches(Candidates all, const Sift& sift, const Visit& visit,
                           Workers& workers) const {
  if (crown_size_ == 0) return visit(0, all, 0);
  struct Task {
    std::size_t node;
    std::size_t first;
    std::size_t count;
  };
  std::vector<Task> tasks;
  std::vector<std::int32_t> lists;
  Sieve sieve;
  const auto descend = [&](const auto& self, std::size_t index, Candidates candidates,
                           std::size_t depth) -> void {
    if (index >= crown_size_) {
      tasks.push_back({index, lists.size(), candidates.count});
      lists.insert(lists.end(), candidates.list, candidates.list + candidates.count);
      return;
    }
    const Sieve::Level level = sieve.level(depth, candidates);
    sift(index, candidates, level.masks);
    sieve.count_pairs(kFanOut * candidates.count, workers);
    for (std::size_t child = 0; child < nodes_[index].count; ++child) {
      const Candidates kept = level.of_child(child);
      if (kept.count > 0) self(self, index + nodes_[index].steps[child], kept, depth + 1);
    }
  };
  descend(descend, 0, all, 0);
  if (tasks.empty()) return;
  workers.for_ranges(
      {tasks.size(), (3 * positions_ + 100 * lists.size()) / tasks.size()}, [&](Range range) {
        for (const Task& task : std::span(tasks).subspan(range.begin, range.size())) {
          visit(task.node, {all.centers, &lists[task.first], task.count}, range.worker);
        }
      });
}

}  // namespace nucleate::cpu
