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
    const double scaled = min<double>(distance * scan.space.unit * scan.space.unit, 2 * kHuge);
    return static_cast<float>(scaled) * kUp + scan.space.serial.tiny;
  };
  const auto finish = [&](const Visit& visit) {
    const Judge<T> judge(scan, visit.row);
    double& nearest = state.distances[visit.row];
    float limit = ceiling(nearest);
    RowScores(scan.scratch, visit).for_each_at_most(limit, [&](std::size_t cell) {
      const std::int32_t center = scan.centers.at_position[cell];
      if (center < 0) return;
      const double distance = judge.exact(center);
      if (distance >= nearest) {
        ++doubts;
      } else if (state.gains == nullptr) {
        nearest = distance;
        limit = ceiling(nearest);
      } else {
        const double weight = state.weights == nullptr ? 1 : state.weights[visit.row];
        state.gains[center] += to_mass(weight * nearest, state.mass_scale) -
                               to_mass(weight * distance, state.mass_scale);
      }
    });
  };
  for (std::uint32_t row = 0; row < scan.rows.count; ++row) {
    if (batch.is_full()) batch.flush(finish);
    Visit& visit = batch.open(row);
    batch.request_all(visit);
    batch.close(visit);
  }
  batch.flush(finish);
  return {0, batch.slots_scored(), doubts};
}

}  // namespace nucleate::cpu::NUCLEATE_SET
