// What is kept from one pass to the next: bounds for each row, and the sums.
#pragma once

#include "backend/cuda/module/warp.hpp"

namespace nucleate::cuda {

/// These push a distance outward, past the rounding and the underflow of the reference.
__device__ inline double above(double distance) { return distance * (1 + 0x1p-30) + 1e-150; }
__device__ inline double below(double distance) { return distance * (1 - 0x1p-30); }

/// The sums are exact, so the order of the atomic additions does not matter.
__device__ inline void add_to_cluster(const Labelling& state, const Rows& rows, std::size_t row,
                                      std::size_t cluster, double weight, unsigned lane,
                                      unsigned lanes) {
  const SumLayout& layout = state.layout;
  const std::size_t value_size = layout.values.limbs * layout.cols;
  double* record = state.sums + cluster * (value_size + layout.weights.limbs);
  const auto add = [](double* sum, double part) {
    if (part != 0) atomicAdd(sum, part);
  };
  for (std::size_t col = lane; col < layout.cols; col += lanes) {
    for_each_part(weight * value_at(rows, row, col), layout.values, record + col, layout.cols, add);
  }
  if (lane != 0) return;
  for_each_part(weight, layout.weights, record + value_size, 1, add);
  state.is_changed[cluster] = 1;
}

/// What a search found for a row. The distances are squared.
struct Verdict {
  std::int32_t old_label;
  std::int32_t label;
  double high;
  double others;
};

/// `lanes` threads share the work.
__device__ inline void record(const Labelling& state, const Rows& rows, std::size_t row,
                              Verdict verdict, unsigned lane, unsigned lanes) {
  if (lane == 0) state.labels[row] = verdict.label;
  if (lane == 0 && state.upper != nullptr) {
    state.upper[row] = above(std::sqrt(verdict.high));
    state.lower[row] = below(std::sqrt(verdict.others));
  }
  if (state.sums == nullptr || verdict.label == verdict.old_label) return;
  const double weight = state.weights == nullptr ? 1 : state.weights[row];
  if (verdict.old_label >= 0)
    add_to_cluster(state, rows, row, verdict.old_label, -weight, lane, lanes);
  add_to_cluster(state, rows, row, verdict.label, weight, lane, lanes);
}

/// Hamerly's test. An active row keeps its old lower bound, which holds for the centres that
/// stayed.
__device__ inline void run(const Triage& k, std::size_t row, unsigned /*lane*/) {
  const double own_drift = k.drift[k.state.labels[row]];
  if (own_drift > 0) k.state.upper[row] = above(k.state.upper[row] + own_drift);
  const double lower = below(k.state.lower[row] - k.largest_drift);
  if (k.state.upper[row] < lower) {
    k.state.lower[row] = lower;
  } else {
    collect(k.active, row);
  }
}

}  // namespace nucleate::cuda
