#include "backend/cpu/medoids/pair_finder.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "backend/cpu/medoids/rough_profit_table.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

/// Beyond this, adding up all pairs takes too large a table.
constexpr std::size_t kMostRoughSlots = 96;

using Places = std::array<bool, kPlaceMask + 1>;

}  // namespace

PairFinder::PairFinder(const CostSession& session, PairScanner& scanner, MemoryBudget& budget,
                       Workers& workers)
    : session_(session),
      scanner_(scanner),
      budget_(budget),
      workers_(workers),
      tables_(workers.count()) {}

void PairFinder::expect_sweeps(Indices sites) {
  cache_.reset();
  scanner_.expect_sweeps({}, 0, 0);
  is_planned_ = sites.empty();
  expected_.assign(sites.begin(), sites.end());
}

void PairFinder::near_pairs(Indices clients, const double* radii, Indices sites,
                            const PairSink& sink) {
  limits_.resize(session_.source().clients());
  for (const Index client : clients) limits_[client] = scanner_.limit_for(radii[client]);
  Settler settler(session_.source(), sink);
  const bool can_be_kept =
      cache_ && clients.size() == limits_.size() && cache_->covers(limits_.data());
  settle_scanned(
      clients, can_be_kept ? settle_kept(sites, settler) : std::vector(sites.begin(), sites.end()),
      settler);
  settler.report_to(scanner_);
}

std::vector<Index> PairFinder::settle_kept(Indices sites, Settler& settler) {
  std::vector<Index> others;
  std::map<std::size_t, Places> wanted;
  for (const Index site : sites) {
    if (const auto place = cache_->find(site)) {
      wanted[place->block][place->in_block] = true;
    } else {
      others.push_back(site);
    }
  }
  const std::vector<std::pair<std::size_t, Places>> blocks(wanted.begin(), wanted.end());
  workers_.for_ranges({blocks.size(), limits_.size() * 8, 1}, [&](Range range) {
    const std::size_t block = blocks[range.begin].first;
    const Places& places = blocks[range.begin].second;
    Settler::Batch batch(settler, cache_->block(block));
    cache_->replay(block, [&](const PairList& pairs) {
      batch.add(pairs, [&](std::uint32_t place) { return places[place]; });
    });
    batch.flush();
  });
  return others;
}

void PairFinder::settle_scanned(Indices clients, std::vector<Index> sites, Settler& settler) {
  if (sites.empty() || clients.empty()) return;
  scanner_.arrange(sites);
  scanner_.aim(clients, limits_.data());
  const std::size_t width = std::min(scanner_.widest_block(), round_up(sites.size(), kPanelWidth));
  const std::size_t blocks = ceil_div(sites.size(), width);
  // Enough shares for the threads to finish together, and for a prompt cancellation.
  const std::size_t shares = std::max(std::min(4 * workers_.count() / blocks, clients.size() / 512),
                                      clients.size() * session_.source().cycles() / 2'000'000) +
                             1;
  const std::size_t cycles = 3 * scanner_.cycles(width * (clients.size() / shares + 64));
  workers_.for_ranges({blocks * shares, cycles}, [&](Range range) {
    for (std::size_t task = range.begin; task < range.end; ++task) {
      const Indices block = block_of(sites, task / shares, width);
      Settler::Batch batch(settler, block);
      PairPicker::scan(
          scanner_, block, {task % shares, shares}, range.worker,
          [&](const PairList& pairs) { batch.add(pairs, [](std::uint32_t) { return true; }); });
      batch.flush();
    }
  });
}

void PairFinder::plan_sweeps(std::size_t width, std::size_t slots) {
  scanner_.aim(session_.all_clients(), limits_.data());
  std::vector<Index> probes(std::min(kPanelWidth, expected_.size()));
  for (std::size_t i = 0; i < probes.size(); ++i)
    probes[i] = expected_[i * expected_.size() / probes.size()];
  std::size_t near = 0;
  PairPicker::scan(scanner_, probes, {}, 0, [&](const PairList& pairs) { near += pairs.size; });
  constexpr double kUsualPasses = 3;
  const double share = scanner_.expect_sweeps(expected_, width, kUsualPasses);

  // Kept pairs must be written once, and cost more each than adding up a line does.
  constexpr double kCyclesPerKeptPair = 30;
  const double scanning =
      share * static_cast<double>(scanner_.cycles(probes.size() * limits_.size()));
  if (slots <= kMostRoughSlots && kCyclesPerKeptPair * static_cast<double>(near) > scanning) return;
  scanner_.expect_sweeps(expected_, width, 1);
  const std::size_t pairs =
      std::max(near / probes.size(), limits_.size() / slots) * expected_.size();
  cache_.emplace(expected_, width, pairs, session_.source(), scanner_, budget_, workers_);
}

void PairFinder::aim_at_second_costs(const Standing& standing) {
  for (std::size_t client = 0; client < limits_.size(); ++client) {
    const auto second = static_cast<double>(standing.clients[client].second);
    if (second == 0) limits_[client] = 0;
    if (second == 0 || ticks_per_bound_[client] == 0) continue;
    limits_[client] = std::min(limits_[client], limit_of(second / ticks_per_bound_[client], 1));
  }
  scanner_.aim(session_.all_clients(), limits_.data());
}

std::vector<Ticks> PairFinder::bound_profits(Indices sites, const Standing& standing) {
  const std::size_t clients = standing.clients.size();
  const std::size_t slots = standing.removals.size();
  const double unit = scanner_.unit();
  limits_.resize(clients);
  ticks_per_bound_.resize(clients);
  for (std::size_t client = 0; client < clients; ++client) {
    limits_[client] = scanner_.limit_for(standing.radii[client]);
    ticks_per_bound_[client] = std::min(standing.ticks_per_cost[client] * (1 / unit), 1e300);
  }
  const std::size_t shared_out = std::bit_ceil(std::max<std::size_t>(512 / workers_.count(), 32));
  const std::size_t width =
      ProfitTable::width_for(slots, std::min(scanner_.widest_block(), shared_out));
  if (!std::exchange(is_planned_, true)) plan_sweeps(width, slots);
  if (!cache_ && slots <= kMostRoughSlots) return bound_by_all_pairs(sites, width, standing);
  return bound_by_near_pairs(sites, width, standing);
}

std::vector<Ticks> PairFinder::bound_by_all_pairs(Indices sites, std::size_t width,
                                                  const Standing& standing) {
  aim_at_second_costs(standing);
  const RoughStanding rough(standing, scanner_.unit());
  std::vector<Ticks> profits(sites.size());
  const Loop loop{ceil_div(sites.size(), width), scanner_.cycles(width * limits_.size())};
  workers_.for_ranges(loop, [&](Range range) {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      RoughProfitTable::bound(scanner_, rough, block_of(sites, at, width), range.worker,
                              &profits[at * width]);
    }
  });
  return profits;
}

std::vector<Ticks> PairFinder::bound_by_near_pairs(Indices sites, std::size_t width,
                                                   const Standing& standing) {
  const std::size_t clients = standing.clients.size();
  const std::size_t slots = standing.removals.size();
  const std::size_t blocks = ceil_div(sites.size(), width);
  const auto first = cache_ ? cache_->first_block_of(sites) : std::nullopt;
  if (first) cache_->refresh(*first, blocks, limits_.data());
  const auto is_kept = [&](std::size_t block) { return first && cache_->is_kept(*first + block); };
  bool scans = false;
  for (std::size_t block = 0; block < blocks; ++block) scans = scans || !is_kept(block);
  const bool keeps = first && cache_->has_room();
  if (scans && keeps) scanner_.aim(session_.all_clients(), cache_->limits());
  if (scans && !keeps) aim_at_second_costs(standing);

  std::vector<Ticks> profits(sites.size());
  const std::size_t cycles = scans ? scanner_.cycles(width * clients) : 8 * width * clients / slots;
  workers_.for_ranges({blocks, cycles}, [&](Range range) {
    ProfitTable& table = tables_[range.worker];
    for (std::size_t at = range.begin; at < range.end; ++at) {
      const Indices block = block_of(sites, at, width);
      table.start(standing, ticks_per_bound_.data(), width);
      if (is_kept(at)) {
        cache_->replay(*first + at, [&](const PairList& pairs) { table.add(pairs); });
      } else {
        PairPicker::scan(scanner_, block, {}, range.worker, [&](const PairList& pairs) {
          table.add(pairs);
          if (keeps) cache_->keep(*first + at, pairs);
        });
        if (keeps) cache_->finish(*first + at);
      }
      table.finish({&profits[at * width], block.size()});
    }
  });
  return profits;
}

}  // namespace nucleate::cpu
