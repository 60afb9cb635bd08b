// A thread to a row, with the reference distance to every centre: for few columns, where a product
// saves nothing, and for groups too small to fill the tensor cores.
#pragma once

#include "backend/cuda/module/labelling.hpp"
#include "core/mass.hpp"

namespace nucleate::cuda {

template <class Distance>
__device__ void label_directly(const Direct& k, std::size_t row, Distance distance_to) {
  Verdict verdict{k.state.sums == nullptr ? -1 : k.state.labels[row], 0, kInfinity, kInfinity};
  for (std::size_t center = 0; center < k.center_count; ++center) {
    const double distance = distance_to(center);
    if (distance < verdict.high) verdict.label = static_cast<std::int32_t>(center);
    verdict.others = std::min(verdict.others, std::max(verdict.high, distance));
    verdict.high = std::min(verdict.high, distance);
  }
  record(k.state, k.rows, row, verdict, 0, kThread);
}

template <class Distance>
__device__ void seed_directly(const Direct& k, std::size_t item, std::size_t row,
                              Distance distance_to) {
  const Seeding& seeding = k.seeding;
  double nearest = kInfinity;
  if (!seeding.is_first) nearest = seeding.distances[row];
  for (std::size_t center = 0; center < k.center_count; ++center) {
    const double distance = distance_to(center);
    if (seeding.gains == nullptr) {
      nearest = std::min(nearest, distance);
    } else if (distance < nearest) {
      atomicAdd(seeding.gains + center,
                Counter{mass_removed(seeding.masses[item], nearest, distance)});
    }
  }
  if (seeding.gains == nullptr) seeding.distances[row] = nearest;
}

__device__ inline void run(const Direct& k, std::size_t item, unsigned /*lane*/) {
  const std::size_t row = pick(k.picks, item);
  const std::size_t cols = k.rows.cols;
  const auto search = [&](auto distance_to) {
    if (k.state.labels != nullptr) return label_directly(k, row, distance_to);
    seed_directly(k, item, row, distance_to);
  };
  if (cols > kFewCols) {
    return with_row(k.rows, row, [&](const auto* values) {
      search([&](std::size_t center) {
        return reference_distance(values, k.centers + center * cols, cols);
      });
    });
  }
  with_columns<kFewCols>(cols, [&](auto count) {
    constexpr std::size_t kCols = decltype(count)::value;
    double values[kCols];  // In registers.
    for (std::size_t col = 0; col < kCols; ++col) values[col] = value_at(k.rows, row, col);
    const double* own = values;
    search(
        [&](std::size_t center) { return short_distance<kCols>(own, k.centers + center * kCols); });
  });
}

__device__ inline void run(const DirectByGroup& k, std::size_t item, unsigned thread) {
  const DirectByGroup::Group group = k.groups[item];
  if (group.begin + thread < group.end) run(group.step, group.begin + thread, 0);
}

}  // namespace nucleate::cuda
