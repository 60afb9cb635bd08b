#include "backend/assisted_cost_session.hpp"

#include <algorithm>

#include "backend/nearest_few.hpp"
#include "backend/sources/moments.hpp"

namespace nucleate {

AssistedCostSession::AssistedCostSession(std::unique_ptr<CostSession> host, const Device& device)
    : host_(std::move(host)),
      rows_(static_cast<const RowSource&>(host_->source())),
      least_work_(device.trial == Device::Trial::none ? 4'000'000 : 0) {}

Nearest AssistedCostSession::nearest(Indices clients, Indices sites, std::size_t depth) {
  if (is_small(clients.size() * sites.size())) return host_->nearest(clients, sites, depth);
  Nearest nearest = NearestFew::blank(clients.size(), depth);
  std::vector<std::uint8_t> is_settled(clients.size());
  const auto settle = [&](std::size_t i, std::span<const Leader> leaders) {
    NearestFew few(nearest, i);
    std::size_t measured = 0;
    for (; measured < leaders.size() && leaders[measured].bound <= rows_.cost_of(few.worst());
         ++measured) {
      double rank = 0;
      rows_.ranks({clients.subspan(i, 1), sites.subspan(leaders[measured].place, 1)}, &rank);
      few.offer(leaders[measured].place, rank);
    }
    few.finish(rows_);
    is_settled[i] = measured < leaders.size() || measured == sites.size() ? 1 : 0;
  };
  if (!find_leaders(clients, sites, settle)) return host_->nearest(clients, sites, depth);

  std::vector<Index> rest;
  for (std::size_t i = 0; i < clients.size(); ++i) {
    if (is_settled[i] == 0) rest.push_back(clients[i]);
  }
  if (rest.empty()) return nearest;
  const Nearest found = host_->nearest(rest, sites, depth);
  for (std::size_t i = 0, from = 0; i < clients.size(); ++i) {
    if (is_settled[i] != 0) continue;
    std::copy_n(&found.slots[from], depth, &nearest.slots[i * depth]);
    std::copy_n(&found.costs[from], depth, &nearest.costs[i * depth]);
    from += depth;
  }
  return nearest;
}

void AssistedCostSession::bound_sums(std::span<const CostGroup> groups, const Weights& weights) {
  // Under these the host needs only each cluster's mean.
  const bool has_mean = Moments::suit(rows_.metric());
  std::vector<CostGroup> small;
  std::vector<CostGroup> large;
  for (const CostGroup& group : groups) {
    (has_mean || is_small(group.clients.size() * group.sites.size()) ? small : large)
        .push_back(group);
  }
  host_->bound_sums(small, weights);
  if (!large.empty() && !sum_bounds(large, weights)) host_->bound_sums(large, weights);
}

}  // namespace nucleate
