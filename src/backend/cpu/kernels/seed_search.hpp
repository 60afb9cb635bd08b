// Seeding on the screens: a centre matters to a row only if it is nearer than the row's seeds, and
// the scores rule out nearly every other pair.
#pragma once

#include "backend/cpu/kernels/batch.hpp"
#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/row_scores.hpp"
#include "core/mass.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// The rows of a block that a step of seeding looks at: all of them, or those in the sample.
template <class T>
class SeedRows {
 public:
  SeedRows(const Scan<T>& scan, const SeedState& state) : scan_(scan), state_(state) {}

  std::size_t count() const { return is_sample() ? state_.sample_size : scan_.rows.count; }
  std::uint32_t operator[](std::size_t i) const {
    return static_cast<std::uint32_t>(is_sample() ? state_.sample[i].row - state_.first_row : i);
  }

  /// A centre whose score is above this cannot matter to the row.
  float ceiling(std::size_t i) const { return ceiling_at(state_.distances[(*this)[i]]); }
  void ceilings(std::size_t first, std::size_t count, float* __restrict out) const {
    if (is_sample()) {
      for (std::size_t i = 0; i < count; ++i) out[i] = ceiling(first + i);
    } else {
      for (std::size_t i = 0; i < count; ++i) out[i] = ceiling_at(state_.distances[first + i]);
    }
  }

  /// Measures a centre, and takes it as a seed or credits it as a candidate. Returns if it
  /// mattered.
  bool offer(std::size_t i, std::size_t center) const {
    const std::uint32_t row = (*this)[i];
    double& nearest = state_.distances[row];
    const double distance = min(Judge<T>(scan_, row).exact(center), nearest);
    const bool is_nearer = distance < nearest;
    if (!is_sample()) {
      nearest = distance;
    } else if (is_nearer) {
      state_.gains[center] += mass_removed(state_.sample[i].mass, nearest, distance);
    }
    return is_nearer;
  }

 private:
  bool is_sample() const { return state_.gains != nullptr; }
  float ceiling_at(double distance) const { return score_ceiling(scan_.space, distance); }

  const Scan<T>& scan_;
  SeedState state_;
};

template <class Screen, class T>
Tally search_seeds(const Scan<T>& scan, const SeedState& state) {
  Batch<Screen, T> batch(scan);
  const SeedRows<T> rows(scan, state);
  std::size_t doubts = 0;
  std::size_t finished = 0;  // Visits finish in the order that they were added.
  const auto finish = [&](const Visit& visit) {
    float limit = rows.ceiling(finished);
    RowScores(scan.scratch, visit).for_each_at_most(limit, [&](std::size_t cell) {
      const std::int32_t center = scan.centers.at_position[cell];
      if (center < 0) return;
      doubts += rows.offer(finished, center) ? 0 : 1;
      limit = rows.ceiling(finished);
    });
    ++finished;
  };
  for (std::size_t i = 0; i < rows.count(); ++i) {
    if (batch.is_full()) batch.flush(finish);
    batch.add(rows[i]);
  }
  batch.flush(finish);
  return {0, batch.slots_scored(), doubts};
}

}  // namespace nucleate::cpu::NUCLEATE_SET
