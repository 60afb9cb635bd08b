// Each row's few nearest centres, in order.
#pragma once

#include "backend/cpu/kernels/batch.hpp"
#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/row_scores.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Keeps a row's list in order of distance, and then of index. It has `size` entries so far.
inline void insert_rank(const Ranks& list, std::size_t size, std::int32_t center, double distance) {
  const auto precedes = [&](std::size_t at) {
    return distance < list.distances[at] ||
           (distance == list.distances[at] && center < list.labels[at]);
  };
  if (size == list.top && !precedes(size - 1)) return;
  std::size_t at = min(size, list.top - 1);
  for (; at > 0 && precedes(at - 1); --at) {
    list.labels[at] = list.labels[at - 1];
    list.distances[at] = list.distances[at - 1];
  }
  list.labels[at] = center;
  list.distances[at] = distance;
}

/// Measures every centre, and finds its place by counting those before it, which takes no branch.
template <class T>
void count_ranks(const Scan<T>& scan, const Ranks& ranks) {
  using Doubles = Native<double>;
  using Counts = decltype(Doubles{} < Doubles{});
  const std::size_t count = scan.centers.count;
  double squares[kMaxCountedCenters] = {};
  double ordered[kMaxCountedCenters];
  std::int32_t labels[kMaxCountedCenters];
  for (std::size_t row = 0; row < scan.rows.count; ++row) {
    const Judge<T> judge(scan, row);
    for (std::size_t c = 0; c < count; ++c) squares[c] = judge.exact(static_cast<std::int32_t>(c));
    for (std::size_t first = 0; first < count; first += kLanes<Doubles>) {
      const auto own = load<Doubles>(squares + first);
      const std::size_t end = min(first + kLanes<Doubles>, count);
      const Counts centers = lane_indices<Counts>() + static_cast<std::int64_t>(first);
      Counts places{};  // A comparison that holds is -1.
      std::size_t c = 0;
      for (; c < first; ++c) places -= squares[c] <= own;
      for (; c < end; ++c) {
        places -= static_cast<std::int64_t>(c) < centers ? squares[c] <= own : squares[c] < own;
      }
      for (; c < count; ++c) places -= squares[c] < own;
      for (c = first; c < end; ++c) {
        ordered[places[c - first]] = squares[c];
        labels[places[c - first]] = static_cast<std::int32_t>(c);
      }
    }
    for (std::size_t i = 0; i < ranks.top; ++i) {
      ranks.labels[row * ranks.top + i] = labels[i];
      ranks.distances[row * ranks.top + i] = sqrt(ordered[i]);
    }
  }
}

template <class Screen, class T>
void search_ranks(const Scan<T>& scan, const Ranks& ranks) {
  const auto finish = [&](const Visit& visit) {
    const std::size_t top = ranks.top;
    const Ranks list{top, ranks.labels + visit.row * top, ranks.distances + visit.row * top};
    const Judge<T> judge(scan, visit.row);
    RowScores scores(scan.scratch, visit);
    // The best scores go first, and then few others are in reach.
    for (std::size_t size = 0; size < top;) {
      const std::size_t cell = scores.cell_of_least(scores.least());
      scores.set(cell, kInfinity);
      const std::int32_t center = scan.centers.at_position[cell];
      if (center >= 0) list.labels[size++] = center;
    }
    for (std::size_t i = 0; i < top; ++i) {
      const std::int32_t center = list.labels[i];
      insert_rank(list, i, center, judge.exact(center, list.labels[min(i + 1, top - 1)]));
    }
    float limit = score_ceiling(scan.space, list.distances[top - 1]);
    scores.for_each_at_most(limit, [&](std::size_t cell) {
      const std::int32_t center = scan.centers.at_position[cell];
      if (center < 0 || (!Screen::kRefined && judge.refined(center).low > limit)) return;
      insert_rank(list, top, center, judge.exact(center));
      limit = score_ceiling(scan.space, list.distances[top - 1]);
    });
    for (std::size_t i = 0; i < top; ++i) list.distances[i] = sqrt(list.distances[i]);
  };
  Batch<Screen, T> batch(scan);
  for (std::uint32_t row = 0; row < scan.rows.count; ++row) {
    if (batch.is_full()) batch.flush(finish);
    batch.add(row);
  }
  batch.flush(finish);
}

}  // namespace nucleate::cpu::NUCLEATE_SET
