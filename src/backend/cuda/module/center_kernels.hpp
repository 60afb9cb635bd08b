// From sums to centres, a warp to a cluster.
#pragma once

#include "backend/cuda/module/labelling.hpp"
#include "core/unit_length.hpp"
#include "core/wide_division.hpp"

namespace nucleate::cuda {

__device__ inline void run(const TakeSums& k, std::size_t cluster, unsigned lane) {
  if (k.is_changed[cluster] == 0) return;
  const Counter place = sum_of_lanes(lane == 0 ? atomicAdd(k.count, Counter{1}) : Counter{0});
  double* out = k.out + place * (1 + k.record_size);
  const double* record = k.sums + cluster * k.record_size;
  for (std::size_t i = lane; i < k.record_size; i += kWarp) out[1 + i] = record[i];
  if (lane != 0) return;
  out[0] = static_cast<double>(cluster);
  k.is_changed[cluster] = 0;
}

/// As `ClusterSums::write_mean`. An empty cluster keeps its centre. Returns the weight.
template <class T>
__device__ double write_mean(const Follow& k, std::size_t cluster, const T* current, T* next,
                             unsigned lane) {
  const std::size_t cols = k.layout.cols;
  const std::size_t value_size = k.layout.values.limbs * cols;
  const double* record = k.sums + cluster * (value_size + k.layout.weights.limbs);
  double weight = 0;
  for (std::size_t i = 0; i < k.layout.weights.limbs; ++i) weight += record[value_size + i];
  const WideDivisor divisor(record + value_size, k.layout.weights.limbs);
  for (std::size_t col = lane; col < cols; col += kWarp) {
    double high = record[col];
    double low = 0;
    for (std::size_t at = cols + col; at < value_size; at += cols) add_wide(high, low, record[at]);
    next[col] = weight == 0 ? current[col] : static_cast<T>(divisor.divide(high, low));
  }
  __syncwarp();
  if (k.is_spherical && weight != 0 && lane == 0) normalise_center(next, cols);
  __syncwarp();
  return weight;
}

template <class T>
__device__ void follow(const Follow& k, std::size_t center, const T* current, unsigned lane) {
  const std::size_t cols = k.current.cols;
  T* next = static_cast<T*>(k.next) + center * cols;
  const T* previous = static_cast<const T*>(k.previous);
  const double weight = k.sums == nullptr ? 0 : write_mean(k, center, current, next, lane);
  bool moves = false;
  bool is_new = previous == nullptr;
  for (std::size_t col = lane; col < cols; col += kWarp) {
    moves |= next[col] != current[col];
    if (previous != nullptr) is_new |= next[col] != previous[center * cols + col];
    if (k.widened != nullptr) k.widened[center * cols + col] = next[col];
  }
  moves = __ballot_sync(kAllLanes, moves) != 0;
  is_new = __ballot_sync(kAllLanes, is_new) != 0;
  const Rows moved_to{next, cols, cols, k.current.is_wide};
  const double squares = moves ? distance_by_warp(k.current, center, moved_to, 0, lane) : 0;
  if (lane != 0) return;
  k.moves[center] = {squares, weight, !moves, !is_new};
  k.drift[center] = moves ? drift_of(squares) : 0;
  if (moves) collect(k.moved, center);
}

__device__ inline void run(const Follow& k, std::size_t center, unsigned lane) {
  with_row(k.current, center, [&](const auto* current) { follow(k, center, current, lane); });
}

}  // namespace nucleate::cuda
