#include "kmedoids/spread_bounds.hpp"

#include <algorithm>

#include "backend/sources/moments.hpp"
#include "core/arithmetic.hpp"
#include "kmedoids/guests.hpp"

namespace nucleate {
namespace {

void bound_by_moments(const CostProblem& problem, std::span<const Contest> contests,
                      std::span<const CostGroup> groups) {
  std::vector<Index> holders(contests.size());
  std::ranges::transform(contests, holders.begin(), &Contest::holder);
  const Guests origins(problem, holders);
  const auto& source = static_cast<const RowSource&>(origins.problem().source());
  const Loop loop{groups.size(), 2 * (problem.clients() / groups.size() + 1) * source.cycles(), 4};

  std::vector<std::optional<Moments>> moments(groups.size());
  problem.workers.for_ranges(loop, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      moments[i].emplace(source, origins.sites()[i], groups[i].clients, problem.weights);
    }
  });
  std::vector<double> sums;
  for (auto& own : moments) std::ranges::copy(own->sums(), std::back_inserter(sums));
  problem.peers.add_up(sums);
  problem.workers.for_ranges(loop, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::span own = moments[i]->sums();
      std::copy_n(&sums[i * own.size()], own.size(), own.begin());
      std::ranges::transform(groups[i].sites, groups[i].sums, [&](Index site) {
        return moments[i]->bound(source.client_rows(), site);
      });
    }
  });
}

struct Traveller {
  Index group;
  Index place;  ///< Among its own rank's sites of the group.
  Index row;
};

/// Each rank measures the travellers against its own clients.
void bound_tile(const CostProblem& problem, std::span<const CostGroup> groups,
                std::vector<Traveller> tile) {
  std::ranges::stable_sort(tile, {}, &Traveller::group);
  std::vector<Index> rows(tile.size());
  std::ranges::transform(tile, rows.begin(), &Traveller::row);
  const Guests guests(problem, rows);
  std::vector<double> sums(tile.size());
  std::vector<CostGroup> visits;
  for (std::size_t first = 0, end = 0; first < tile.size(); first = end) {
    end = std::ranges::upper_bound(tile, tile[first].group, {}, &Traveller::group) - tile.begin();
    const Indices clients = groups[tile[first].group].clients;
    if (clients.empty()) continue;
    visits.push_back({clients, guests.sites().subspan(first, end - first), &sums[first]});
  }
  guests.problem().session.bound_sums(visits, problem.weights);
  problem.peers.add_up(sums);
  const double rounding = 0x1p-51 * static_cast<double>(problem.peers.count());
  for (std::size_t i = 0; i < tile.size(); ++i) {
    if (!problem.peers.owns(tile[i].row)) continue;
    groups[tile[i].group].sums[tile[i].place] = sums[i] * (1 - rounding);
  }
}

}  // namespace

void bound_sums_across_ranks(const CostProblem& problem, std::span<const Contest> contests,
                             std::span<const CostGroup> groups) {
  if (Moments::suit(problem.rows()->distance->metric)) {
    return bound_by_moments(problem, contests, groups);
  }
  const std::size_t share = ceil_div(Guests::most_at_once(problem), problem.peers.count());
  for (Index group = 0, place = 0;;) {
    std::vector<Traveller> own;
    for (; group < groups.size(); ++group, place = 0) {
      for (; place < groups[group].sites.size() && own.size() < share; ++place) {
        own.push_back({group, place, problem.row_of(groups[group].sites[place])});
      }
      if (own.size() == share) break;
    }
    std::vector<Traveller> tile = problem.peers.join(std::move(own));
    if (tile.empty()) return;
    bound_tile(problem, groups, std::move(tile));
  }
}

}  // namespace nucleate
