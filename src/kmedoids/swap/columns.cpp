#include "kmedoids/swap/columns.hpp"

#include <algorithm>
#include <array>

namespace nucleate {

namespace {

/// The allocator wastes some.
constexpr std::size_t kEntryBytes = sizeof(Entry) * 5 / 4;

}  // namespace

Columns::Columns(const CostProblem& problem, const Horizons& horizons)
    : problem_(problem),
      horizons_(horizons),
      entries_(problem.source().sites()),
      is_held_(problem.source().sites()) {}

Column Columns::compute(Index site, std::vector<Entry>& scratch) const {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> costs;
  problem_.workers.poll();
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

std::size_t Columns::expected_length(Indices open) const {
  const std::size_t usual = problem_.clients() / open.size() * 2;
  return std::min(std::max(usual, last_length_) * 5 / 4 + 8, problem_.clients());
}

std::size_t Columns::most_room() const { return room_ + problem_.job.budget.spare() / kEntryBytes; }

bool Columns::grow(Index site, std::size_t capacity) {
  // The old array and the new exist together for a moment.
  if (used_ + capacity > room_) {
    room_ = std::min(2 * (used_ + capacity), most_room());
    lease_.reset();
    lease_ = problem_.job.budget.take(room_ * kEntryBytes);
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
  const std::size_t expected = expected_length(spared);
  if (used_ + 2 * expected * missing.size() > most_room()) {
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
  std::size_t length = 0;
  for (const Index site : missing) length += holds(site) ? entries_[site].size() : 2 * expected;
  last_length_ = length / (missing.size() + 1);
}

void Columns::fetch_in_turns(Indices sites, Indices spared,
                             const std::function<void(std::size_t, Indices)>& use) {
  const std::size_t fitting = most_room() / (2 * expected_length(spared));
  const std::size_t turn =
      holds_all(sites) || fitting < 2 * spared.size() ? sites.size() : fitting - spared.size();
  for (std::size_t first = 0; first < sites.size(); first += turn) {
    const Indices some = block_of(sites, first / turn, turn);
    fetch(some, spared);
    use(first, some);
  }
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
