// Kernels that read, copy and encode rows, and measure them.
#pragma once

#include "backend/cuda/module/warp.hpp"

namespace nucleate::cuda {

/// The bits of sizes are ordered as the sizes are, with NaN above infinity.
__device__ inline void run(const FindMagnitudes& k, std::size_t item, unsigned lane) {
  const std::size_t cols = k.rows.cols;
  const std::size_t end = std::min((item + 1) * FindMagnitudes::kRun, k.count * cols);
  const bool is_dense = k.rows.stride == cols;
  Counter smallest = ~Counter{0};
  Counter largest = 0;
  for (std::size_t at = item * FindMagnitudes::kRun + lane; at < end; at += kWarp) {
    const double value =
        is_dense ? value_at(k.rows, 0, at) : value_at(k.rows, at / cols, at % cols);
    const Counter bits = static_cast<Counter>(__double_as_longlong(value)) << 1 >> 1;
    if (bits != 0) smallest = std::min(smallest, bits);
    largest = std::max(largest, bits);
  }
  smallest = least_of_lanes(smallest);
  largest = ~least_of_lanes(~largest);
  if (lane != 0) return;
  atomicMin(k.smallest, smallest);
  atomicMax(k.largest, largest);
}

__device__ inline void run(const Gather& k, std::size_t item, unsigned lane) {
  const auto* from = static_cast<const std::uint32_t*>(k.from) + pick(k.picks, item) * k.stride;
  auto* to = static_cast<std::uint32_t*>(k.to) + item * k.words;
  NUCLEATE_OVERLAP_LOADS
  for (std::size_t word = lane; word < k.words; word += kWarp) to[word] = from[word];
}

__device__ inline void run(const Encode& k, std::size_t item, unsigned lane) {
  const std::size_t row = pick(k.picks, item);
  const double factor = k.factors == nullptr ? 1 : k.factors[row];
  const auto centered = [&](std::size_t col) {
    return (value_at(k.rows, row, col) * factor - k.frame.origin[col]) * k.frame.unit;
  };
  double largest = 0;
  for (std::size_t col = lane; col < k.rows.cols; col += kWarp) {
    largest = std::max(largest, std::abs(centered(col)));
  }
  largest = -least_of_lanes(-largest);
  // Outside this range, products of scales or sums of squares would leave a float's.
  const bool is_far = largest > 0x1p48;
  const float scale = is_far || largest < 0x1p-50 ? 0 : static_cast<float>(largest / 127);
  const double reciprocal = scale == 0 ? 0 : 1.0 / scale;

  double squares = 0;
  double coded_squares = 0;
  double residual = 0;
  for (std::size_t col = lane; col < k.depth; col += kWarp) {
    const double value = col < k.rows.cols && !is_far ? centered(col) : 0;
    const double code = std::rint(value * reciprocal);
    k.codes[item * k.depth + col] = static_cast<std::int8_t>(code);
    squares += value * value;
    coded_squares += (code * scale) * (code * scale);
    residual += (value - code * scale) * (value - code * scale);
  }
  squares = sum_of_lanes(squares);
  coded_squares = sum_of_lanes(coded_squares);
  residual = is_far ? kInfinity : sum_of_lanes(residual);
  if (lane != 0) return;
  const double norm = std::sqrt(squares) * (1 + 0x1p-16) + 0x1p-100;
  k.infos[item] = {scale, static_cast<float>(squares), static_cast<float>(norm),
                   static_cast<float>(std::sqrt(residual) * (1 + 0x1p-16) + norm * 0x1p-24),
                   static_cast<float>(coded_squares)};
}

template <unsigned Threads>
__device__ void run(const Measure<Threads>& k, std::size_t item, unsigned lane) {
  const std::size_t row = item / k.center_count;
  const std::size_t center = k.labels != nullptr ? k.labels[row] : item % k.center_count;
  double distance = 0;
  if constexpr (Threads == kWarp) {
    distance = distance_by_warp(k.rows, row, k.centers, center, lane);
  } else {
    distance = sum_of_squares<kFewCols>([&](std::size_t col) {
      return col < k.rows.cols ? value_at(k.rows, row, col) - value_at(k.centers, center, col) : 0;
    });
  }
  if (lane != 0) return;
  if (k.takes_root) distance = std::sqrt(distance);
  if (k.is_out_wide) {
    static_cast<double*>(k.out)[item] = distance;
  } else {
    static_cast<float*>(k.out)[item] = static_cast<float>(distance);
  }
}

}  // namespace nucleate::cuda
