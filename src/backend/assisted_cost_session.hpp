// A session for costs between rows in which a device bounds costs, and the host measures the few
// pairs that the bounds leave. What the device does not take on stays with the host's own session.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/cost_session.hpp"
#include "backend/device.hpp"
#include "backend/leader.hpp"

namespace nucleate {

class AssistedCostSession : public CostSession {
 public:
  AssistedCostSession(std::unique_ptr<CostSession> host, const Device& device);

  const CostSource& source() const final { return rows_; }
  Indices all_clients() const final { return host_->all_clients(); }
  void check_unread_costs() final {}

  Nearest nearest(Indices clients, Indices sites, std::size_t depth) final;
  void bound_sums(std::span<const CostGroup> groups, const Weights& weights) final;

  void near_pairs(Indices clients, const double* radii, Indices sites,
                  const PairSink& sink) override {
    host_->near_pairs(clients, radii, sites, sink);
  }
  std::vector<Ticks> bound_profits(Indices sites, const Standing& standing) override {
    return host_->bound_profits(sites, standing);
  }

 protected:
  /// Is given a client's place and its lowest bounds, in order. Workers may call it at once.
  using LeaderSink = std::function<void(std::size_t client, std::span<const Leader>)>;

  /// These two return false to leave the work to the host.
  virtual bool find_leaders(Indices clients, Indices sites, const LeaderSink& sink) = 0;
  virtual bool sum_bounds(std::span<const CostGroup> groups, const Weights& weights) = 0;

  const RowSource& rows() const { return rows_; }
  CostSession& host() const { return *host_; }
  /// Whether so few pairs would not repay a trip to the device.
  bool is_small(std::size_t pairs) const {
    return pairs <= least_work_ / (rows_.client_rows().cols() + 16);
  }

 private:
  std::unique_ptr<CostSession> host_;
  const RowSource& rows_;
  std::size_t least_work_;
};

}  // namespace nucleate
