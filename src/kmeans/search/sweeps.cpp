#include "kmeans/search/sweeps.hpp"

#include <algorithm>

namespace nucleate::search {
namespace {

void look(Partition& partition, RowList rows, std::size_t probes) {
  Targets& targets = *partition.targets();
  const std::int32_t* labels = partition.labels().data();
  targets.match(rows, {labels, probes}, [&](Targets::Matches found) {
    for (std::size_t i = 0; i < found.rows.size(); ++i) {
      const std::uint32_t row = found.rows[i];
      const auto [key, rival] = found.leads[i];
      Outlook& outlook = partition.outlook(row);
      outlook = {rival, labels[row] < 0 ? key : std::max(found.own_distances[i], 0.0F), key};
      if (rival < 0 || labels[row] < 0) continue;
      const double weight = partition.sketch().weight(row);
      const double distance = std::max(key, 0.0F) / targets.handicap(rival).factor;
      outlook.gap =
          static_cast<float>(partition.cost_to_join(rival, weight, distance) -
                             partition.gain_to_leave(labels[row], weight, outlook.distance));
    }
  });
}

/// Returns how many rows moved.
std::size_t settle(Partition& partition, RowList rows, double temperature, Random& random) {
  const bool rechecks = partition.sketch().settings().form == Sketch::Form::floats;
  std::size_t moves = 0;
  for (const std::uint32_t row : rows) {
    Outlook& outlook = partition.outlook(row);
    const std::int32_t from = partition.labels()[row];
    if (from < 0) {
      const auto anywhere = static_cast<std::int32_t>(row % partition.clusters());
      partition.move(row, outlook.rival < 0 ? anywhere : outlook.rival);
      outlook = {-1, outlook.rival < 0 ? 0 : std::max(outlook.distance, 0.0F), 0};
      ++moves;
      continue;
    }
    const double allowance =
        temperature == 0 ? 0 : temperature * partition.sketch().weight(row) * random.uniform();
    if (!(outlook.gap < allowance) || partition.cluster(from).size == 1) continue;
    if (rechecks) {
      // The margin keeps rounding from moving a row back and forth.
      outlook.gap =
          static_cast<float>(partition.try_move(row, allowance - 1e-9 * outlook.distance));
    } else {
      partition.move(row, outlook.rival);
    }
    if (partition.labels()[row] == from) continue;
    outlook = {from, outlook.distance, -outlook.gap};
    ++moves;
  }
  partition.commit();
  return moves;
}

}  // namespace

Tally sweep(Partition& partition, const Sweep& plan) {
  const std::vector<std::int32_t>& labels = partition.labels();
  const auto is_due = [&](std::size_t row) {
    const Outlook& outlook = partition.outlook(row);
    if (outlook.rival < 0) return true;
    const std::uint32_t changed_at = std::max(partition.cluster(labels[row]).changed_at,
                                              partition.cluster(outlook.rival).changed_at);
    return static_cast<bool>((outlook.gap <= plan.widest_gap) & (changed_at >= plan.since));
  };
  // The rows of a batch all see the same centres, so a batch is a small part of each cluster.
  const std::size_t parts = partition.sketch().settings().form == Sketch::Form::codes ? 16 : 4;
  Random random = plan.random;
  Tally tally;
  std::vector<std::uint32_t> batch;
  for (std::size_t row = 0; row < partition.rows();) {
    const std::size_t placed = labels[row] < 0 ? row * parts / 4 : partition.rows();
    const std::size_t size =
        std::clamp<std::size_t>(std::min(placed, partition.rows()) / parts, 60,
                                std::max<std::size_t>(partition.clusters(), 16384));
    batch.resize(size);
    std::size_t count = 0;
    for (; row < partition.rows() && count < size; ++row) {
      batch[count] = static_cast<std::uint32_t>(row);
      count += is_due(row) ? 1 : 0;
    }
    batch.resize(count);
    look(partition, batch, plan.probes);
    tally.moves += settle(partition, batch, plan.temperature, random);
    tally.visits += count;
  }
  return tally;
}

}  // namespace nucleate::search
