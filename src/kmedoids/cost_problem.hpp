#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "backend/cost_session.hpp"
#include "core/errors.hpp"
#include "core/exact_sum.hpp"
#include "core/limits.hpp"
#include "nucleate/stop_reason.hpp"

namespace nucleate {

inline constexpr Index kNoSite = std::numeric_limits<Index>::max();

/// Clients to be served, and the means to find out what that costs.
struct CostProblem {
  const CostJob& job;
  CostSession& session;
  const Weights& weights;
  Workers& workers;
  /// Each has its own rows as clients and sites. Medoids go by their numbers among all.
  Peers peers = {};
  /// All the costs, if the search is to be on those.
  CostTable* table = nullptr;

  const CostSource& source() const { return session.source(); }
  std::size_t clients() const { return source().clients(); }
  Index row_of(Index client) const { return static_cast<Index>(peers.first_row() + client); }
  /// Of a row that this rank owns.
  Index client_of(Index row) const { return static_cast<Index>(row - peers.first_row()); }
  /// Null if the costs come from a matrix or a function.
  const RowCosts* rows() const { return std::get_if<RowCosts>(&job.input); }
};

/// Where a search ended.
struct Outcome {
  std::vector<Index> sites;
  /// The site that each client is labelled with where that is known, and else `kNoSite`. May be
  /// empty.
  std::vector<Index> known_sites = {};
  std::size_t n_iter = 0;
  StopReason stop_reason = StopReason::converged;
};

/// For a positive loss.
inline void check_searchable(double loss) {
  if (loss >= kLeastSearchedLoss) return;
  reject("the loss is below ", kLeastSearchedLoss, "; rescale the distances or the weights");
}

/// The weighted sum of every `step`-th cost. Infinite if a client with weight has an infinite one,
/// which rows that are spread never have.
inline double total_cost(std::span<const double> costs, const Weights& weights,
                         std::size_t step = 1, const Peers& peers = {}) {
  ExactSum sum;
  for (std::size_t client = 0; client * step < costs.size(); ++client) {
    if (weights[client] == 0) continue;
    if (costs[client * step] == std::numeric_limits<double>::infinity())
      return costs[client * step];
    sum.add(weights[client] * costs[client * step]);
  }
  return peers.sum(sum).value();
}

}  // namespace nucleate
