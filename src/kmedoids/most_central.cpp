#include "kmedoids/most_central.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "kmedoids/guests.hpp"
#include "kmedoids/spread_bounds.hpp"

namespace nucleate {
namespace {

struct Trial {
  Index contest;
  Index row = kNoSite;
  double sum = std::numeric_limits<double>::infinity();  ///< Until it is run, a lower bound.
};

/// Each contest's best trial so far.
class Leaders {
 public:
  explicit Leaders(std::span<const Contest> contests) : contests_(contests) {
    for (Index i = 0; i < contests.size(); ++i) trials_.push_back({i});
  }

  const std::vector<Trial>& trials() const { return trials_; }
  bool would_lead(const Trial& trial) const { return key(trial) < key(trials_[trial.contest]); }
  void offer(const Trial& trial) {
    if (would_lead(trial)) trials_[trial.contest] = trial;
  }

 private:
  std::tuple<double, bool, Index> key(const Trial& trial) const {
    return {trial.sum, trial.row == kNoSite || trial.row != contests_[trial.contest].holder,
            trial.row};
  }

  std::span<const Contest> contests_;
  std::vector<Trial> trials_;
};

/// Measures the trials, and offers each to the leaders.
void run_trials(const CostProblem& problem, std::span<const Contest> contests,
                std::span<const Trial> trials, Leaders& leaders) {
  std::size_t largest = 0;
  for (const Contest& contest : contests) largest = std::max(largest, contest.clients.size());
  const std::size_t most = Guests::most_at_once(problem);
  for (std::size_t first = 0; first < trials.size(); first += most) {
    const auto tile = trials.subspan(first, std::min(most, trials.size() - first));
    std::vector<Index> rows(tile.size());
    std::ranges::transform(tile, rows.begin(), &Trial::row);
    const Guests guests(problem, rows);
    std::vector<ExactSum> sums(tile.size());
    problem.workers.for_ranges(
        {tile.size(), largest * problem.source().cycles() + 500}, [&](Range range) {
          for (std::size_t i = range.begin; i < range.end; ++i) {
            sums[i] = sum_of_costs(guests.problem(), contests[tile[i].contest].clients,
                                   guests.sites()[i]);
          }
        });
    problem.peers.add_up(sums);
    for (std::size_t i = 0; i < tile.size(); ++i) {
      leaders.offer({tile[i].contest, tile[i].row, sums[i].value()});
    }
  }
}

/// Adds the sites whose bounds leave them a chance, without twins of earlier ones.
void add_challengers(const CostProblem& problem, Index contest, const CostGroup& group,
                     const Leaders& leaders, std::vector<Trial>& trials) {
  const CostSource& source = problem.source();
  const Index leader = leaders.trials()[contest].row;
  std::vector<std::pair<std::size_t, std::size_t>> places;  // Each after its hash.
  for (std::size_t place = 0; place < group.sites.size(); ++place) {
    const Index row = problem.row_of(group.sites[place]);
    if (row == leader || leaders.would_lead({contest, row, group.sums[place]})) {
      places.emplace_back(0, place);
    }
  }
  if (places.size() > 2) {
    for (auto& [hash, place] : places) hash = source.hash(group.sites[place]);
    std::ranges::sort(places);
  }
  const auto twins = std::ranges::unique(places, [&](auto a, auto b) {
    return source.are_twins(group.sites[a.second], group.sites[b.second]);
  });
  for (const auto& [hash, place] : std::span(places.begin(), twins.begin())) {
    const Index row = problem.row_of(group.sites[place]);
    if (row != leader) trials.push_back({contest, row});
  }
}

/// Each contest's site with the lowest bound on any rank.
std::vector<Trial> favourites(const CostProblem& problem, std::span<const Contest> contests,
                              std::span<const CostGroup> groups) {
  std::vector<Trial> own;
  for (Index i = 0; i < groups.size(); ++i) {
    const std::span sums(groups[i].sums, groups[i].sites.size());
    if (sums.empty()) continue;
    const auto least = std::ranges::min_element(sums);
    own.push_back({i, problem.row_of(groups[i].sites[least - sums.begin()]), *least});
  }
  Leaders lowest(contests);
  for (const Trial& trial : problem.peers.join(std::move(own))) lowest.offer(trial);
  return lowest.trials();
}

}  // namespace

ExactSum sum_of_costs(const CostProblem& problem, Indices clients, Index site) {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> costs;
  ExactSum sum;
  for (std::size_t batch = 0; batch * kBatch < clients.size(); ++batch) {
    if (batch % 16 == 15) problem.workers.poll();
    const Indices part = block_of(clients, batch, kBatch);
    problem.source().costs({part, {&site, 1}}, costs.data());
    for (std::size_t i = 0; i < part.size(); ++i) sum.add(problem.weights[part[i]] * costs[i]);
  }
  return sum;
}

std::vector<Index> most_central(const CostProblem& problem, std::span<const Contest> contests) {
  if (contests.empty()) return {};
  std::size_t site_count = 0;
  for (const Contest& contest : contests) site_count += contest.sites.size();
  std::vector<double> bounds(site_count);
  std::vector<CostGroup> groups;
  for (double* sums = bounds.data(); const Contest& contest : contests) {
    groups.push_back({contest.clients, contest.sites, sums});
    sums += contest.sites.size();
  }
  if (problem.peers.is_alone()) {
    problem.session.bound_sums(groups, problem.weights);
  } else {
    bound_sums_across_ranks(problem, contests, groups);
  }

  Leaders leaders(contests);
  run_trials(problem, contests, favourites(problem, contests, groups), leaders);
  std::vector<Trial> challengers;
  for (Index i = 0; i < groups.size(); ++i) {
    add_challengers(problem, i, groups[i], leaders, challengers);
  }
  run_trials(problem, contests, problem.peers.join(std::move(challengers)), leaders);

  std::vector<Index> winners(contests.size());
  std::ranges::transform(leaders.trials(), winners.begin(), &Trial::row);
  return winners;
}

}  // namespace nucleate
