#include "kmedoids/most_central.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace nucleate {
namespace {

struct Trial {
  std::size_t contest;
  std::size_t place;
  double sum = 0;
};

/// Measures the trials, and lets each take the lead of its contest if it is better.
void run_trials(const CostProblem& problem, std::span<const Contest> contests,
                std::vector<Trial> trials, std::vector<Trial>& leaders) {
  std::size_t largest = 0;
  for (const Contest& contest : contests) largest = std::max(largest, contest.clients.size());
  problem.workers.for_ranges(
      {trials.size(), largest * problem.source().cycles() + 500}, [&](Range range) {
        for (Trial& trial : std::span(trials).subspan(range.begin, range.size())) {
          const Contest& contest = contests[trial.contest];
          trial.sum = sum_of_costs(problem, contest.clients, contest.sites[trial.place]);
        }
      });
  for (const Trial& trial : trials) {
    Trial& leader = leaders[trial.contest];
    if (std::pair(trial.sum, trial.place) < std::pair(leader.sum, leader.place)) leader = trial;
  }
}

/// The places whose bounds leave them a chance against the leader, without twins of earlier ones.
std::vector<std::size_t> challengers(const CostSource& source, const CostGroup& group,
                                     const Trial& leader) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < group.sites.size(); ++place) {
    if (std::pair(group.sums[place], place) <= std::pair(leader.sum, leader.place))
      places.push_back(place);
  }
  if (places.size() > 2) {
    std::vector<std::pair<std::size_t, std::size_t>> keyed;
    keyed.reserve(places.size());
    for (const std::size_t place : places)
      keyed.emplace_back(source.hash(group.sites[place]), place);
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, places.begin(), [](auto entry) { return entry.second; });
  }
  const auto end = std::unique(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
    return source.are_twins(group.sites[a], group.sites[b]);
  });
  places.erase(end, places.end());
  std::erase(places, leader.place);
  return places;
}

}  // namespace

double sum_of_costs(const CostProblem& problem, Indices clients, Index site) {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> costs;
  ExactSum sum;
  for (std::size_t batch = 0; batch * kBatch < clients.size(); ++batch) {
    if (batch % 16 == 15) problem.workers.poll();
    const Indices part = block_of(clients, batch, kBatch);
    problem.source().costs({part, {&site, 1}}, costs.data());
    for (std::size_t i = 0; i < part.size(); ++i) sum.add(problem.weights[part[i]] * costs[i]);
  }
  return sum.value();
}

std::vector<Index> most_central(const CostProblem& problem, std::span<const Contest> contests) {
  std::size_t site_count = 0;
  for (const Contest& contest : contests) site_count += contest.sites.size();
  std::vector<double> bounds(site_count);
  std::vector<CostGroup> groups;
  for (double* sums = bounds.data(); const auto& [clients, sites] : contests) {
    groups.push_back({clients, sites, sums});
    sums += sites.size();
  }
  problem.session.bound_sums(groups, problem.weights);

  std::vector<Trial> trials;
  std::vector<Trial> leaders;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::span sums(groups[i].sums, groups[i].sites.size());
    trials.push_back({i, static_cast<std::size_t>(std::ranges::min_element(sums) - sums.begin())});
    leaders.push_back({i, sums.size(), std::numeric_limits<double>::infinity()});
  }
  run_trials(problem, contests, std::exchange(trials, {}), leaders);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const std::size_t place : challengers(problem.source(), groups[i], leaders[i])) {
      trials.push_back({i, place});
    }
  }
  run_trials(problem, contests, std::move(trials), leaders);

  std::vector<Index> winners;
  winners.reserve(leaders.size());
  for (const Trial& leader : leaders)
    winners.push_back(contests[leader.contest].sites[leader.place]);
  return winners;
}

}  // namespace nucleate
