// Stamped bounds, a vector at a time.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr std::int32_t kStampMask = kStamps - 1;

/// Clearing the lowest bits rounds a bound down, and negative bounds become zero.
NUCLEATE_INLINE Ints stamped(Floats bounds, std::uint32_t stamp) {
  return (Ints(max(bounds, Floats{})) & ~kStampMask) | static_cast<std::int32_t>(stamp);
}

NUCLEATE_INLINE std::uint32_t stamped(float bound, std::uint32_t stamp) {
  return (__builtin_bit_cast(std::uint32_t, max(bound, 0.0F)) & ~kStampMask) | stamp;
}

/// The present value of the bounds, given a table of drift with `stride` columns per stamp.
NUCLEATE_INLINE Floats drifted(Ints bounds, const float* table, std::size_t stride, Ints columns) {
  const Ints stamps = bounds & kStampMask;
  const Floats drift = gather(table, stamps * static_cast<std::int32_t>(stride) + columns);
  return Floats(bounds - stamps) * kDown - drift;
}

/// That, for one vector of a row's groups.
NUCLEATE_INLINE Floats drifted_groups(const Bounds& bounds, std::size_t row, std::size_t first) {
  return drifted(load<Ints>(bounds.groups + row * bounds.group_stride + first),
                 bounds.group_drift + first, bounds.group_stride, lane_indices<Ints>());
}

/// Calls `take(first row, present margins, lanes that exist)` for each vector of rows.
template <class Take>
NUCLEATE_INLINE void for_each_margin(const Bounds& bounds, const std::int32_t* labels,
                                     std::size_t rows, Take take) {
  const auto* margins = reinterpret_cast<const std::int32_t*>(bounds.margins);
  const float* table = bounds.margin_drift;
  const std::size_t centers = bounds.center_count;
  std::size_t row = 0;
  for (; row + kLanes<Ints> <= rows; row += kLanes<Ints>) {
    take(row, drifted(load<Ints>(margins + row), table, centers, load<Ints>(labels + row)),
         kLanes<Ints>);
  }
  if (const auto left = static_cast<std::ptrdiff_t>(rows - row); left != 0) {
    const auto last = [&](const std::int32_t* values) {
      return load_first<Ints>(values + row, left);
    };
    take(row, drifted(last(margins), table, centers, last(labels)), rows - row);
  }
}

/// The present upper bound on the distance to the row's own centre.
NUCLEATE_INLINE float drifted_upper(const Bounds& bounds, std::size_t row, std::int32_t label) {
  const std::size_t stamp = bounds.margins[row] & kStampMask;
  return (bounds.own[row].upper + bounds.center_drift[stamp * bounds.center_count + label]) * kUp;
}

/// With `regroup`, each of a row's groups gets the least of their bounds.
inline void restamp(const Bounds& shared_bounds, const std::int32_t* labels, std::size_t rows,
                    bool regroup) {
  const Bounds bounds = shared_bounds;  // A copy, which the stores cannot alias.
  for (std::size_t row = 0; bounds.groups != nullptr && row < rows; ++row) {
    bounds.own[row].upper = drifted_upper(bounds, row, labels[row]);
    std::uint32_t* groups = bounds.groups + row * bounds.group_stride;
    auto least = splat<Floats>(kInfinity);
    for (std::size_t first = 0; first < bounds.group_count; first += kLanes<Ints>) {
      const Floats present = drifted_groups(bounds, row, first);
      store(groups + first, stamped(present, 0));
      least = min(least, present);
    }
    const std::uint32_t common = stamped(min_of(least), 0);
    for (std::size_t group = 0; regroup && group < bounds.group_count; ++group)
      groups[group] = common;
  }
  for_each_margin(bounds, labels, rows, [&](std::size_t row, Floats margins, std::size_t lanes) {
    const Ints restamped = stamped(margins, 0);
    std::memcpy(bounds.margins + row, &restamped, lanes * sizeof(std::uint32_t));
  });
}

}  // namespace nucleate::cpu::NUCLEATE_SET
