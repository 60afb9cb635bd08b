// Rows on an NPU as floats, and bounds on their squared distances from its scores. Two more columns
// carry each row's norm and squared norm, so that the product itself takes off its own worst error
// and a score is a lower bound: see docs/screening.md.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backend/ascend/ascend_back_end.hpp"
#include "backend/frame.hpp"
#include "backend/leader.hpp"

namespace nucleate::ascend {

class NpuRows {
 public:
  struct Needs {
    std::size_t targets;
    bool sums;
    std::size_t max_memory;
  };

  /// The rows must have been checked, and must outlive it. They go up now, if they fit.
  NpuRows(const MetricRows& rows, Needs needs, const Device& device, Workers& workers);

  std::size_t most_targets() const { return room_.targets; }
  /// All of `targets`, or those that are picked.
  void set_targets(const MetricRows& targets, Indices picked = {});

  /// Is given an item and its leaders, with bounds on squared distances. Workers may call it at
  /// once.
  using Sink = std::function<void(std::size_t item, std::span<Leader>, std::size_t worker)>;
  /// For all rows, or those that are picked. `depth` is cut to the number of targets.
  void find_leaders(Indices picked, std::size_t depth, const Sink& sink);
  /// The upper bound that goes with a leader of a row.
  double ceiling(std::size_t row, const Leader& leader) const;

  /// `CostSession::bound_sums` for Euclidean distance. Returns false if the rows do not allow it.
  bool sum_distances(std::span<const CostGroup> groups, const Weights& weights);

 private:
  /// Covers underflow, also where the cube flushes it to zero.
  static constexpr double kTiny = 1e-12;

  /// Writes a row in the frame, padded with zeros, and returns its norm. If that is above `most`,
  /// it writes zeros alone and returns infinity.
  double embed(const MetricRows& rows, std::size_t row, double most, float* out) const;
  /// Sends `count` rows, from the item `first` on, to the place `to`.
  void send(Indices picked, std::size_t first, std::size_t count, std::size_t to);

  const MetricRows& rows_;
  Workers& workers_;
  HostFrame frame_;
  Capacity room_;
  double error_;  ///< Of a score, relative to the sum of its terms' sizes.
  bool is_resident_;
  std::unique_ptr<Engine> engine_;
  std::vector<double> norms_;
  std::vector<double> target_norms_;
  std::vector<float> scores_;
  std::vector<std::int64_t> places_;
};

}  // namespace nucleate::ascend
