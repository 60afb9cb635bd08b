// What the kernels share: a warp that works as one, and reading rows.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <limits>

#include "backend/cuda/kernel_arguments.hpp"
#include "core/few_columns.hpp"
#include "core/reference_distance.hpp"

namespace nucleate::cuda {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr unsigned kAllLanes = 0xffffffffU;

// Every lane of a warp must call these three together, unless `lanes` is 1. All get the same
// result.

template <class Value, class Combine>
__device__ Value across_lanes(Value value, Combine combine, unsigned lanes = kWarp) {
  for (unsigned half = lanes / 2; half > 0; half /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, static_cast<int>(half)));
  }
  return value;
}

template <class Value>
__device__ Value sum_of_lanes(Value value, unsigned lanes = kWarp) {
  return across_lanes(value, [](Value a, Value b) { return a + b; }, lanes);
}

template <class Value>
__device__ Value least_of_lanes(Value value, unsigned lanes = kWarp) {
  return across_lanes(value, [](Value a, Value b) { return a < b ? a : b; }, lanes);
}

/// Calls `visit(i)` on all lanes for each i below `count` that passes `test`, in rising order. Each
/// is tested once, on one lane, up to a warp ahead.
template <class Test, class Visit>
__device__ void for_each_passing(std::size_t count, unsigned lane, Test test, Visit visit) {
  for (std::size_t first = 0; first < count; first += kWarp) {
    unsigned passed = __ballot_sync(kAllLanes, first + lane < count && test(first + lane));
    for (; passed != 0; passed &= passed - 1) visit(first + __ffs(static_cast<int>(passed)) - 1);
  }
}

__device__ inline std::size_t pick(Picks picks, std::size_t item) {
  return picks.list == nullptr ? picks.first + item : picks.list[picks.first + item];
}

__device__ inline void collect(Collector collector, std::size_t value) {
  collector.list[atomicAdd(collector.count, Counter{1})] = static_cast<std::uint32_t>(value);
}

/// Calls `body` with the row, as floats or doubles.
template <class Body>
__device__ auto with_row(const Rows& rows, std::size_t row, Body body) {
  if (rows.is_wide) return body(static_cast<const double*>(rows.values) + row * rows.stride);
  return body(static_cast<const float*>(rows.values) + row * rows.stride);
}

template <class Body>
__device__ auto with_pair(const Rows& a, std::size_t i, const Rows& b, std::size_t j, Body body) {
  return with_row(a, i, [&](const auto* x) {
    return with_row(b, j, [&](const auto* y) { return body(x, y); });
  });
}

__device__ inline double value_at(const Rows& rows, std::size_t row, std::size_t col) {
  return with_row(rows, row, [=](const auto* values) { return static_cast<double>(values[col]); });
}

/// The reference distance, by a warp. Its halves do the same work, each lane as one of the
/// reference's.
__device__ inline double distance_by_warp(const Rows& a, std::size_t i, const Rows& b,
                                          std::size_t j, unsigned lane) {
  const double sum = with_pair(a, i, b, j, [&](const auto* x, const auto* y) {
    double own = 0;
    NUCLEATE_OVERLAP_LOADS
    for (std::size_t col = lane % kReferenceLanes; col < a.cols; col += kReferenceLanes) {
      own += squared_difference(x[col], y[col]);
    }
    return own;
  });
  return sum_of_lanes(sum, kReferenceLanes);
}

}  // namespace nucleate::cuda
