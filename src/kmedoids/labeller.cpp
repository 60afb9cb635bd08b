#include "kmedoids/labeller.hpp"

#include <algorithm>

#include "core/typed_rows.hpp"
#include "kmedoids/engine.hpp"

namespace nucleate {
namespace {

void label_medoids(const Guests& guests, Indices medoids, std::vector<std::int32_t>& labels) {
  const CostProblem& problem = guests.problem();
  for (std::int32_t slot = 0; slot < std::ssize(medoids); ++slot) {
    if (!problem.peers.owns(medoids[slot])) continue;
    const Index client = problem.client_of(medoids[slot]);
    const auto cost_at = [&](std::int32_t at) {
      return problem.source().cost(client, guests.sites()[at]);
    };
    if (labels[client] != slot && cost_at(slot) <= cost_at(labels[client])) labels[client] = slot;
  }
}

}  // namespace

Labelling label_clients(const CostProblem& problem, Indices sites, Indices known_sites) {
  const Indices all = problem.session.all_clients();
  if (known_sites.empty()) {
    Nearest nearest = problem.session.nearest(all, sites, 1);
    return {std::move(nearest.slots), std::move(nearest.costs)};
  }
  std::vector<Index> slot_of(problem.source().sites());
  for (Index slot = 0; slot < sites.size(); ++slot) slot_of[sites[slot]] = slot;
  std::vector<Index> unknown;
  std::ranges::copy_if(all, std::back_inserter(unknown),
                       [&](Index client) { return known_sites[client] == kNoSite; });
  std::vector<Index> serving(known_sites.begin(), known_sites.end());
  if (!unknown.empty()) {
    const Nearest nearest = problem.session.nearest(unknown, sites, 1);
    for (std::size_t i = 0; i < unknown.size(); ++i) serving[unknown[i]] = sites[nearest.slots[i]];
  }

  Labelling labelling{std::vector<std::int32_t>(all.size()), std::vector<double>(all.size())};
  problem.workers.for_ranges({all.size(), problem.source().cycles()}, [&](Range range) {
    problem.source().costs(
        {all.subspan(range.begin, range.size()), {&serving[range.begin], range.size()}},
        &labelling.costs[range.begin]);
    for (std::size_t i = range.begin; i < range.end; ++i) {
      labelling.labels[i] = static_cast<std::int32_t>(slot_of[serving[i]]);
    }
  });
  return labelling;
}

Labelling label_by_medoids(const CostProblem& problem, Indices medoids, Indices known_sites) {
  const Guests guests(problem, medoids);
  Labelling labelling = label_clients(guests.problem(), guests.sites(), known_sites);
  label_medoids(guests, medoids, labelling.labels);
  return labelling;
}

Labeller::Labeller(const CostProblem& problem, std::size_t medoids) : problem_(problem) {
  const RowCosts* rows = problem.rows();
  if (rows == nullptr || problem.clients() == 0 || !problem.job.subset.empty() ||
      (rows->distance->metric != Metric::euclidean &&
       rows->distance->metric != Metric::sqeuclidean)) {
    return;
  }
  MemoryBudget& budget = problem.job.budget;
  // The engine is only the quicker way to the same labels.
  if (budget.is_limited() && budget.spare() / 2 < engine_bytes(problem, medoids)) return;
  lease_ = budget.take(budget.spare() / 2);
  const std::size_t room = budget.is_limited() ? lease_.get_deleter().bytes : 0;
  engine_ = open_session(engine_job(problem, medoids, room), problem.job.device, problem.workers);
}

std::vector<std::int32_t> Labeller::operator()(Indices medoids) {
  const Guests guests(problem_, medoids);
  std::vector<std::int32_t> labels;
  if (engine_) {
    engine_->assign(guests.values());
    labels.assign(engine_->labels().begin(), engine_->labels().end());
  } else {
    labels = label_clients(guests.problem(), guests.sites()).labels;
  }
  label_medoids(guests, medoids, labels);
  return labels;
}

}  // namespace nucleate
