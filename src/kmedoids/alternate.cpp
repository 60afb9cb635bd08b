#include "kmedoids/alternate.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/labels.hpp"
#include "kmedoids/labeller.hpp"
#include "kmedoids/most_central.hpp"

namespace nucleate {
namespace {

/// This rank's part: the medoid, then the members that may replace it, in rising order.
std::vector<Index> candidates_of(const CostProblem& problem, Indices members, Index medoid,
                                 const std::vector<bool>& is_medoid, std::size_t most) {
  std::vector<Index> sites;
  if (problem.peers.owns(medoid)) sites.push_back(problem.client_of(medoid));
  // With a diagonal that is not zero, another cluster's medoid can be a member.
  std::ranges::copy_if(members, std::back_inserter(sites),
                       [&](Index row) { return !is_medoid[row]; });
  if (sites.empty() || sites.size() - 1 <= most) return sites;

  std::vector<double> ranks(sites.size());
  problem.source().ranks({sites, {&medoid, 1}}, ranks.data());
  std::vector<std::pair<double, Index>> others;
  others.reserve(sites.size());
  for (std::size_t i = 1; i < sites.size(); ++i) {
    if (ranks[i] > 0) others.emplace_back(ranks[i], sites[i]);
  }
  const auto end = others.begin() + static_cast<std::ptrdiff_t>(std::min(most, others.size()));
  std::ranges::nth_element(others, end);
  sites = {medoid};
  std::transform(others.begin(), end, std::back_inserter(sites),
                 [](auto other) { return other.second; });
  std::sort(sites.begin() + 1, sites.end());
  sites.shrink_to_fit();
  return sites;
}

/// Moves the medoids of the `stale` clusters.
void update(const CostProblem& problem, const Clusters<Index>& clusters,
            const std::vector<Index>& stale, std::size_t most_candidates,
            std::vector<Index>& medoids) {
  std::vector<bool> is_medoid(problem.clients());
  for (const Index medoid : medoids) {
    if (problem.peers.owns(medoid)) is_medoid[problem.client_of(medoid)] = true;
  }
  std::vector<std::vector<Index>> candidates(stale.size());
  std::vector<Contest> contests(stale.size());
  const std::size_t cycles = problem.clients() / medoids.size() * problem.source().cycles();
  problem.workers.for_ranges({stale.size(), cycles}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const Indices members = clusters[stale[i]];
      candidates[i] =
          candidates_of(problem, members, medoids[stale[i]], is_medoid, most_candidates);
      contests[i] = {members, candidates[i], medoids[stale[i]]};
    }
  });
  const std::vector<Index> winners = most_central(problem, contests);
  for (std::size_t i = 0; i < stale.size(); ++i) medoids[stale[i]] = winners[i];
}

/// The clusters whose medoid could move: all but those with the same members and candidates as when
/// it was chosen.
std::vector<Index> stale_clusters(const CostProblem& problem,
                                  const std::vector<std::int32_t>& labels,
                                  const std::vector<std::int32_t>& old_labels, Indices medoids,
                                  Indices old_medoids, bool narrows) {
  std::vector<double> is_stale(medoids.size(), old_labels.size() < labels.size() ? 1 : 0);
  for (std::size_t row = 0; row < old_labels.size(); ++row) {
    if (labels[row] != old_labels[row]) is_stale[labels[row]] = is_stale[old_labels[row]] = 1;
  }
  for (std::int32_t slot = 0; slot < std::ssize(old_medoids); ++slot) {
    if (!problem.peers.owns(old_medoids[slot])) continue;
    const std::int32_t home = labels[problem.client_of(old_medoids[slot])];
    if (medoids[slot] != old_medoids[slot] && (narrows || home != slot)) is_stale[home] = 1;
  }
  problem.peers.add_up(is_stale);
  std::vector<Index> stale;
  for (Index slot = 0; slot < medoids.size(); ++slot) {
    if (is_stale[slot] != 0) stale.push_back(slot);
  }
  return stale;
}

/// `previous` has the medoids before these, if there were any.
Outcome iterate(const CostProblem& problem, std::vector<Index> medoids, std::vector<Index> previous,
                std::size_t iterations, const AlternatePlan& plan) {
  Labeller label(problem, medoids.size());
  Outcome outcome{.n_iter = iterations};
  std::vector<Index> before_previous;
  std::vector<std::int32_t> labels;
  std::optional<StopReason> stop;
  while (!stop) {
    plan.checkpoint.save("alternate", medoids, previous, outcome.n_iter);
    problem.workers.report({"iterating", outcome.n_iter++, plan.max_iter});
    const std::vector<std::int32_t> old_labels = std::exchange(labels, label(medoids));
    report_loss(problem, medoids);
    const std::vector<Index> stale = stale_clusters(problem, labels, old_labels, medoids, previous,
                                                    plan.most_candidates < problem.clients());
    before_previous = std::exchange(previous, medoids);
    update(problem, Clusters<Index>(labels, medoids.size()), stale, plan.most_candidates, medoids);

    if (medoids == previous) {
      stop = StopReason::converged;
    } else if (medoids == before_previous) {
      stop = StopReason::cycle;
    } else if (outcome.n_iter == plan.max_iter) {
      stop = StopReason::max_iter;
    }
  }
  if (problem.peers.is_alone()) {
    if (stop != StopReason::converged) labels = label(medoids);
    outcome.known_sites.resize(labels.size());
    std::ranges::transform(labels, outcome.known_sites.begin(),
                           [&](auto slot) { return medoids[slot]; });
  }
  outcome.sites = std::move(medoids);
  outcome.stop_reason = *stop;
  return outcome;
}

}  // namespace

MemoryNeeds alternate_needs(std::size_t rows, std::size_t medoids) {
  return {
      .shared = 64 * rows + 256 * medoids + std::min<std::size_t>(medoids, 128) * sizeof(ExactSum),
      .per_thread = 0};
}

Outcome alternate(const CostProblem& problem, std::vector<Index> medoids,
                  const AlternatePlan& plan) {
  return iterate(problem, std::move(medoids), {}, 0, plan);
}

std::optional<Outcome> resume_alternation(const CostProblem& problem, const AlternatePlan& plan) {
  std::vector<Index> medoids;
  std::vector<Index> previous;
  std::size_t iterations = 0;
  if (!plan.checkpoint.restore("alternate", medoids, previous, iterations)) return std::nullopt;
  return iterate(problem, std::move(medoids), std::move(previous), iterations, plan);
}

}  // namespace nucleate
