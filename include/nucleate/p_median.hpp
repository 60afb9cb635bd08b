// The p-median problem: open p sites so that serving each client from its cheapest costs least.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "nucleate/cost_matrix.hpp"
#include "nucleate/effort.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {

struct PMedianOptions {
  std::size_t p = 1;
  /// Each client's demand, or none.
  std::span<const double> weights = {};
  /// Sites that must be among the p.
  std::span<const std::size_t> fixed = {};
  Effort effort = Effort::medium;
  /// Whether to compute `lower_bound`.
  bool bound = false;
  std::uint64_t seed = 0;
  Execution execution = {};
};

struct PMedianResult {
  std::vector<std::size_t> sites;  ///< In rising order.
  /// Each client's cheapest place in `sites`; ties go to the lowest. -1 for a client without demand
  /// that none of them reaches.
  std::vector<std::int32_t> labels;
  double cost = 0;
  /// No choice of sites costs less.
  std::optional<double> lower_bound;
};

/// An infinite cost means that the site cannot serve the client. If no sites are found that serve
/// all demand, throws std::invalid_argument, saying whether it is proven that none exist.
PMedianResult p_median(const CostMatrix& costs, const PMedianOptions& options);

}  // namespace nucleate
