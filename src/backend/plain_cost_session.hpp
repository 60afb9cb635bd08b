#pragma once

#include <memory>
#include <vector>

#include "backend/cost_session.hpp"

namespace nucleate {

/// Loops over exact costs, with bounds that rule out nothing. It is the reference, and what a back
/// end inherits where no screen could be cheaper than the costs themselves.
class PlainCostSession : public CostSession {
 public:
  PlainCostSession(std::unique_ptr<CostSource> source, std::string_view device, Workers& workers);

  std::string_view device() const final { return device_; }
  const CostSource& source() const final { return *source_; }
  Indices all_clients() const final { return all_clients_; }

  Nearest nearest(Indices clients, Indices sites, std::size_t depth) override;
  void near_pairs(Indices clients, const double* radii, Indices sites,
                  const PairSink& sink) override;
  void bound_sums(std::span<const CostGroup> groups, const Weights& weights) override;
  std::vector<Ticks> bound_profits(Indices sites, const Standing& standing) override;
  void check_unread_costs() override;

 protected:
  Workers& workers() const { return workers_; }

 private:
  std::unique_ptr<CostSource> source_;
  std::string_view device_;
  Workers& workers_;
  std::vector<Index> all_clients_;
};

/// Part of a group's sites, so that threads can share a large group.
struct GroupPart {
  const CostGroup* group;
  std::size_t first_site;
  std::size_t site_count;
};

/// Calls `body(part, worker)` in parallel for parts of up to `width` sites that cover the groups.
void for_group_parts(std::span<const CostGroup> groups, std::size_t width,
                     std::size_t cycles_per_pair, Workers& workers,
                     const std::function<void(const GroupPart&, std::size_t)>& body);

}  // namespace nucleate
