#include "kmedoids/swap/columns.hpp"

#include <algorithm>
#include <array>

namespace nucleate {

Columns::Columns(const CostProblem& problem, const Horizons& horizons)
    : problem_(problem),
      horizons_(horizons),
      entries_(problem.source().sites()),
      is_held_(problem.source().sites()) {}

Column Columns::compute(Index site, std::vector<Entry>& scratch) const {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> costs;
  scratch.clear();
  for (std::size_t batch = 0; batch * kBatch < problem_.clients(); ++batch) {
    const Indices clients = block_of(problem_.session.all_clients(), batch, kBatch);
    problem_.source().costs({clients, {&site, 1}}, costs.data());
    for (std::size_t i = 0; i < clients.size(); ++i) {
      const Ticks cost = horizons_.ticks(clients[i], costs[i]);
      if (cost < horizons_[clients[i]]) scratch.push_back({cost, clients[i]});
    }
  }
  return scratch;
}

std::vector<Index> Columns::held_sites() const {
  std::vector<Index> sites;
  for (Index site = 0; site < is_held_.size(); ++site) {
    if (holds(site)) sites.push_back(site);
  }
  return sites;
}

void Columns::drop(Index site) {
  used_ -= entries_[site].capacity();
  entries_[site] = std::vector<Entry>();
  is_held_[site] = 0;
}

bool Columns::grow(Index site, std::size_t capacity) {
  // The old array and the new exist together for a moment, and the allocator wastes some.
  if (used_ + capacity > room_) {
    MemoryBudget& budget = problem_.job.budget;
    constexpr std::size_t kEntryBytes = sizeof(Entry) * 5 / 4;
    const std::size_t wanted = 2 * (used_ + capacity);
    const std::size_t granted = std::min(wanted, room_ + budget.spare() / kEntryBytes);
    lease_.reset();
    lease_ = budget.take(granted * kEntryBytes);
    room_ = granted;
    if (used_ + capacity > room_) return false;
  }
  used_ += capacity - entries_[site].capacity();
  entries_[site].reserve(capacity);
  return true;
}

bool Columns::make_room(Index site) {
  if (holds(site) && grow(site, 2 * entries_[site].size())) return true;
  drop(site);
  return false;
}

void Columns::fetch(Indices sites, Indices spared) {
  std::vector<Index> missing;
  std::ranges::copy_if(sites, std::back_inserter(missing),
                       [&](Index site) { return !holds(site); });
  if (missing.empty()) return;
  const std::size_t expected =
      std::min(problem_.clients() / spared.size() * 5 / 2 + 8, problem_.clients());
  const std::size_t free = room_ - used_ + problem_.job.budget.spare() / sizeof(Entry);
  if (2 * expected * missing.size() > free) {
    std::vector<bool> stays(is_held_.size());
    for (const Indices list : {sites, spared}) {
      for (const Index site : list) stays[site] = true;
    }
    for (const Index site : held_sites()) {
      if (!stays[site]) drop(site);
    }
  }
  std::erase_if(missing, [&](Index site) { return !grow(site, expected); });
  for (const Index site : missing) is_held_[site] = 1;
  collect(problem_.session.all_clients(), missing, nullptr);
}

void Columns::update(Indices clients, const std::vector<Ticks>& before) {
  const std::vector<Index> sites = held_sites();
  if (std::ranges::any_of(clients, [&](Index i) { return horizons_[i] < before[i]; })) {
    for (const Index site : sites) {
      std::erase_if(entries_[site],
                    [&](Entry entry) { return entry.cost >= horizons_[entry.client]; });
    }
  }
  std::vector<Index> widened;
  std::ranges::copy_if(clients, std::back_inserter(widened),
                       [&](Index i) { return horizons_[i] > before[i]; });
  collect(widened, sites, before.data());
}

void Columns::collect(Indices clients, Indices sites, const Ticks* from) {
  if (clients.empty() || sites.empty()) return;
  const auto take = [&](Indices near_clients, Indices near_sites, const double* costs) {
    const double* const ticks_per_cost = horizons_.ticks_per_cost();
    const Ticks* const limits = horizons_.limits();
    std::vector<Entry>* const columns = entries_.data();
    for (std::size_t i = 0; i < near_clients.size(); ++i) {
      const Index client = near_clients[i];
      std::vector<Entry>& column = columns[near_sites[i]];
      if (column.size() == column.capacity() && !make_room(near_sites[i])) continue;
      // Whether it stays is hard to predict, so that takes no branch.
      const Ticks cost = to_ticks(costs[i], ticks_per_cost[client]);
      const bool stays = (cost < limits[client]) & (from == nullptr || cost >= from[client]);
      column.push_back({cost, client});
      column.resize(column.size() - (stays ? 0 : 1));
    }
  };
  problem_.session.near_pairs(clients, horizons_.radii(), sites, take);
}

}  // namespace nucleate
