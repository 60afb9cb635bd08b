#include "kmeans/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "kmeans/search/trials.hpp"

namespace nucleate::search {
namespace {

void seed(Partition& partition) {
  partition.grow(partition.clusters());
  for (std::uint32_t row = 0; row < partition.rows(); ++row) {
    partition.move(row, static_cast<std::int32_t>(row));
  }
  partition.commit();
}

/// Where cells pay, their hubs are a rough clustering of the first rows.
void add_hubs(Partition& partition, std::size_t probes) {
  if (partition.clusters() < 100 * probes) return;
  const auto count =
      static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(partition.clusters())));
  Partition hubs(partition.sketch(), count);
  seed(hubs);
  hubs.grow(std::min(partition.sketch().size(), 48 * count));
  for (int pass = 0; pass < 3; ++pass) sweep(hubs, {});
  partition.targets()->set_hubs(hubs.targets());
}

bool is_too_coarse(const Partition& partition) {
  double noise = 0;
  const std::size_t step = partition.rows() / 1024 + 1;
  for (std::size_t row = 0; row < partition.rows(); row += step) {
    if (partition.cluster(partition.labels()[row]).size > 1) noise += partition.sketch().noise(row);
  }
  return !(noise * static_cast<double>(step) < 0.02 * partition.loss());
}

/// Whether the rows show no groups, just after they were first placed. The earliest met single rows
/// as centres, and where there are tight groups some of them met their own.
bool is_diffuse(const Partition& partition) {
  std::vector<float> distances;
  for (std::size_t row = partition.clusters(); row < partition.rows() && distances.size() < 60;
       ++row) {
    distances.push_back(partition.outlook(row).distance);
  }
  std::ranges::sort(distances);
  return distances.size() > 4 && distances[1] > 0.15 * distances[distances.size() / 2] &&
         partition.spread() < 2 * partition.loss();
}

void leave_local_optimum(Descent& descent, const Plan& plan) {
  const Sketch& sketch = descent.partition().sketch();
  const double passes = descent.budget().trial_passes;
  // Trials judge by the loss alone.
  if (passes == 0 || !plan.shares.are_free()) return;
  if (wanders(plan.effort, sketch.most_rows(), sketch.cols()))
    return wander(descent, plan.random.fork(0));
  if (plan.effort != Effort::high && descent.is_clear_cut()) return;
  run_trials(descent, static_cast<std::size_t>(passes * static_cast<double>(sketch.most_rows())));
}

}  // namespace

std::optional<Outcome> search_from_scratch(Sketch& sketch, const Plan& plan) {
  std::vector<std::size_t> stages{sketch.most_rows()};
  while (stages.back() / 4 >= std::max<std::size_t>(24 * plan.clusters, 512)) {
    stages.push_back(stages.back() / 4);
  }
  if (!sketch.extend(stages.back())) return std::nullopt;
  const Budget budget = budget_for(plan.effort);
  Partition partition(sketch, plan.clusters);
  add_hubs(partition, budget.probes);
  seed(partition);
  Descent descent(partition, budget, budget.probes, plan.shares, plan.random);
  const bool may_be_brief = plan.effort == Effort::medium && plan.shares.are_free() &&
                            sketch.most_rows() <= kMostRowsToBeBrief;
  // Such a search is too short to be worth saving, which spares saving its choice of budget.
  const Checkpoint checkpoint = may_be_brief ? Checkpoint() : plan.checkpoint;
  std::size_t trial_visits = 0;
  descent.restore(checkpoint, trial_visits);
  for (bool is_first = true; !stages.empty(); stages.pop_back(), is_first = false) {
    if (stages.back() < partition.rows()) continue;
    const bool is_last = stages.size() == 1;
    if (!sketch.extend(stages.back())) return std::nullopt;
    if (!descent.is_under_way()) {
      partition.grow(stages.back());
      descent.place_new_rows();
    }
    if (may_be_brief && is_first && is_diffuse(partition)) {
      descent.budget() = kBriefBudget;
    }
    const std::size_t most_visits = plan.most_visits + trial_visits;
    descent.run({is_first, is_last, most_visits, trial_visits}, checkpoint);
    if (is_too_coarse(partition)) return std::nullopt;
    // Trials are cheapest on the first sample that can tell near optima apart. On all the rows of
    // large data, they gain too little for their cost.
    const bool suits_trials =
        is_last ? plan.effort == Effort::high || partition.rows() * sketch.cols() < 200'000
                : partition.rows() >= 500 * plan.clusters;
    if (suits_trials && trial_visits == 0 && descent.visits() < most_visits) {
      const std::size_t before = descent.visits();
      leave_local_optimum(descent, plan);
      trial_visits = descent.visits() - before;
    }
  }
  return Outcome{partition.labels(), descent.visits() - trial_visits};
}

std::optional<Outcome> search_from(std::span<const std::int32_t> labels, Sketch& sketch,
                                   const Plan& plan) {
  if (!sketch.extend(labels.size())) return std::nullopt;
  // Few cells border on a row in few columns.
  const std::size_t probes = sketch.cols() <= 4 ? 3 : budget_for(plan.effort).probes + 1;
  Partition partition(sketch, plan.clusters);
  add_hubs(partition, probes);
  partition.grow(labels.size());
  for (std::uint32_t row = 0; row < labels.size(); ++row) partition.move(row, labels[row]);
  partition.commit();
  if (is_too_coarse(partition)) return std::nullopt;
  Descent descent(partition, budget_for(plan.effort), probes, plan.shares, plan.random);
  std::size_t trial_visits = 0;
  descent.restore(plan.checkpoint, trial_visits);
  descent.run({true, true, plan.most_visits, trial_visits}, plan.checkpoint);
  const std::size_t visits = descent.visits();
  if (visits < plan.most_visits) leave_local_optimum(descent, plan);
  return Outcome{partition.labels(), visits};
}

}  // namespace nucleate::search
