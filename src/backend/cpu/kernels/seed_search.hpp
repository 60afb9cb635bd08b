// Seeding on the screens: a centre matters to a row only if it is nearer than the row's seeds, and
// the scores rule out nearly every other pair.
#pragma once

#include "backend/cpu/kernels/batch.hpp"
#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/row_scores.hpp"
#include "core/mass.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class Screen, class T>
Tally search_seeds(const Scan<T>& scan, const SeedState& state) {
  Batch<Screen, T> batch(scan);
  std::size_t doubts = 0;
  const auto ceiling = [&](double distance) {
    const auto scaled = min<double>(distance * scan.space.unit * scan.space.unit, 2 * kHuge);
    return static_cast<float>(scaled) * kUp + scan.space.serial.tiny;
  };
  const SampledRow* sampled = state.sample;  // Visits finish in the order that they were added.
  const auto finish = [&](const Visit& visit) {
    const Judge<T> judge(scan, visit.row);
    double& nearest = state.distances[visit.row];
    const std::uint64_t mass = state.gains == nullptr ? 0 : sampled++->mass;
    float limit = ceiling(nearest);
    RowScores(scan.scratch, visit).for_each_at_most(limit, [&](std::size_t cell) {
      const std::int32_t center = scan.centers.at_position[cell];
      if (center < 0) return;
      const double distance = judge.exact(center);
      if (distance >= nearest) {
        ++doubts;
      } else if (state.gains != nullptr) {
        state.gains[center] += mass_removed(mass, nearest, distance);
      } else {
        nearest = distance;
        limit = ceiling(nearest);
      }
    });
  };
  const bool all_rows = state.gains == nullptr;
  for (std::size_t i = 0; i < (all_rows ? scan.rows.count : state.sample_size); ++i) {
    if (batch.is_full()) batch.flush(finish);
    batch.add(static_cast<std::uint32_t>(all_rows ? i : state.sample[i].row - state.first_row));
  }
  batch.flush(finish);
  return {0, batch.slots_scored(), doubts};
}

}  // namespace nucleate::cpu::NUCLEATE_SET
