// The seam for medoids and sites. A back end may screen with any bounds that it can prove, since
// the algorithms decide on exact costs alone: so all back ends give the same bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "backend/cost_table.hpp"
#include "backend/session.hpp"
#include "backend/sources/row_source.hpp"
#include "backend/standing.hpp"
#include "core/memory_budget.hpp"
#include "nucleate/cost_matrix.hpp"

namespace nucleate {

using CostInput = std::variant<RowCosts, CostMatrix>;

/// What a session is opened for. All that it refers to must outlive it.
struct CostJob {
  const CostInput& input;
  /// If any, these rows of a square problem are the only ones, and are renumbered. Not for stored
  /// matrices.
  Indices subset;
  Purpose purpose;
  bool allows_infinity;
  std::string_view device;
  MemoryBudget& budget;
};

/// For each client, its `depth` nearest among some sites, by their places in that list. Ties go to
/// the lowest place.
struct Nearest {
  std::size_t depth;
  std::vector<std::int32_t> slots;
  std::vector<double> costs;
};

/// Is given pairs with their costs, in no fixed order. Calls never overlap.
using PairSink = std::function<void(Indices clients, Indices sites, const double* costs)>;

/// Sites to be measured against the same clients.
struct CostGroup {
  Indices clients;
  Indices sites;
  double* sums;  ///< One for each site.
};

class CostSession {
 public:
  virtual ~CostSession() = default;

  virtual std::string_view device() const = 0;
  virtual const CostSource& source() const = 0;
  /// 0, 1, and so on.
  virtual Indices all_clients() const = 0;

  /// `depth` is at most 3, and at most the number of sites.
  virtual Nearest nearest(Indices clients, Indices sites, std::size_t depth) = 0;

  /// Gives `sink` every pair whose cost is below its client's radius, and perhaps some others.
  /// `radii` is indexed by client.
  virtual void near_pairs(Indices clients, const double* radii, Indices sites,
                          const PairSink& sink) = 0;

  /// For each site of each group, a lower bound on its weighted sum of costs.
  virtual void bound_sums(std::span<const CostGroup> groups, const Weights& weights) = 0;

  /// For each site, an upper bound on the profit of its best swap.
  virtual std::vector<Ticks> bound_profits(Indices sites, const Standing& standing) = 0;

  /// A hint that `bound_profits` will go through these again and again, in runs that start at
  /// multiples of `kSiteRun`. An empty list ends that.
  virtual void expect_sweeps(Indices /*sites*/) {}
  static constexpr std::size_t kSiteRun = 256;

  /// Rejects stored costs that are out of range, if no earlier call happened to read them.
  virtual void check_unread_costs() = 0;
};

/// What a session takes, whatever its caches, with up to `slots` open sites.
MemoryNeeds cost_session_needs(const CostInput& input, std::size_t clients, std::size_t slots);

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, Workers& workers);

/// For a session of that job, which must outlive it.
CostTable open_cost_table(const CostJob& job, const CostSession& session, Workers& workers);

}  // namespace nucleate
