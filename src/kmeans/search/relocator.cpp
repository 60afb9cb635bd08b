#include "kmeans/search/relocator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kmeans/search/splits.hpp"

namespace nucleate::search {
namespace {

constexpr std::size_t kRefinements = 2;
constexpr std::size_t kMostMergeRounds = 32;

/// Positions in `values` from the least up, after chance has scaled each.
std::vector<std::uint32_t> ranked(std::vector<double> values, double chance, Random& random) {
  for (double& value : values) {
    if (chance == 0) break;
    const double draw = 1 - chance * random.uniform();
    value *= value < 0 ? draw * draw : 1 / (draw * draw);
  }
  std::vector<std::uint32_t> order(values.size());
  std::ranges::iota(order, 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return std::pair(values[i], i); });
  return order;
}

}  // namespace

std::size_t Relocator::relocate(const Relocation& plan, Random random) {
  std::vector<Move> moves = make_moves(plan, random);
  const std::size_t count = moves.size();
  // A cluster is cut only once a round, but one of many groups may gain by dozens of cuts.
  const auto is_merge = [](const Move& move) { return move.removal.is_merge; };
  for (std::size_t round = 0; round < kMostMergeRounds && std::ranges::any_of(moves, is_merge);
       ++round) {
    moves = make_moves({plan.most, 1, 0, true}, random.fork(~round));
  }
  return count;
}

std::vector<Relocator::Move> Relocator::make_moves(const Relocation& plan, Random random) {
  members_ = {};  // First, so that two lists never take memory together.
  members_ = {partition_.labels(), partition_.clusters()};
  if (!shares_.are_free()) {
    weight_ = 0;
    for (std::size_t c = 0; c < partition_.clusters(); ++c) weight_ += partition_.cluster(c).weight;
    fine_per_weight_ = partition_.loss() / weight_ / 4;
  }
  std::vector<Move> moves = choose(plan, random);
  if (moves.empty()) return moves;
  const Sketch& sketch = partition_.sketch();
  const std::size_t cycles = partition_.rows() / partition_.clusters() * (sketch.cols() + 60);
  sketch.workers().for_ranges({moves.size(), cycles}, [&](Range range) {
    Splitter splitter(partition_, range.worker);
    for (Move& move : std::span(moves).subspan(range.begin, range.size())) {
      const RowList rows = members(move.cut);
      const bool is_random = plan.chance > 0 && random.fork(move.cut).uniform() < 0.5;
      const double gain = is_random
                              ? splitter.cut(move.cut, rows, 0, random.fork(~move.cut))
                              : splitter.cut(move.cut, rows, kRefinements, cuts_[move.cut].random);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        move.is_beyond.push_back(gain > 0 ? splitter.is_beyond(i) : i == 0);
      }
    }
  });
  carry_out(moves);
  return moves;
}

double Relocator::fine(double weight) const {
  return fine_per_weight_ *
         std::max({weight - shares_.most * weight_, shares_.least * weight_ - weight, 0.0});
}

double Relocator::fines_of_removal(std::size_t cluster, std::vector<double>& arrivals) const {
  for (const std::uint32_t row : members(cluster)) {
    arrivals[partition_.outlook(row).rival] += partition_.sketch().weight(row);
  }
  double change = -fine(partition_.cluster(cluster).weight);
  for (const std::uint32_t row : members(cluster)) {
    const std::int32_t rival = partition_.outlook(row).rival;
    const double weight = partition_.cluster(rival).weight;
    change += fine(weight + std::exchange(arrivals[rival], 0)) - fine(weight);
  }
  return change;
}

double Relocator::fines_of_cut(std::size_t cluster) const {
  const double weight = partition_.cluster(cluster).weight;
  return 2 * fine(weight / 2) - fine(weight);
}

std::vector<Relocator::Removal> Relocator::removals() const {
  std::vector<Removal> found;
  std::vector<double> arrivals(shares_.are_free() ? 0 : partition_.clusters());
  for (std::uint32_t c = 0; c < partition_.clusters(); ++c) {
    // The gaps count each row's pull on its own mean, which ends when they all leave.
    const std::size_t others = std::max<std::size_t>(members(c).size() - 1, 1);
    Removal removal{partition_.error(c) / static_cast<double>(others), c, -1};
    int lead = 0;  // Boyer and Moore's vote.
    for (const std::uint32_t row : members(c)) {
      const auto [rival, distance, gap] = partition_.outlook(row);
      removal.cost += rival < 0 ? std::numeric_limits<double>::infinity() : std::max(gap, 0.0F);
      if (lead == 0) removal.heir = rival;
      lead += rival == removal.heir ? 1 : -1;
    }
    if (std::isinf(removal.cost)) continue;
    if (!arrivals.empty()) removal.cost += fines_of_removal(c, arrivals);
    found.push_back(removal);
  }
  return found;
}

/// The rows of a cluster that stands apart would leave together, and their new centre would come to
/// meet them. Their gaps miss that, and so would send them all to a wide cluster in the middle.
void Relocator::consider_merges(std::vector<Removal>& removals, bool only_merges) const {
  // Wide clusters are nearer than the best partner is.
  constexpr std::size_t kPartners = Targets::kMostLeads;
  std::vector<std::uint32_t> envoys;
  std::vector<Removal*> by_cluster(partition_.clusters());
  for (Removal& removal : removals) {
    const RowList rows = members(removal.cluster);
    if (rows.size() == 1 || removal.cost <= 4 * partition_.error(removal.cluster)) continue;
    envoys.push_back(rows[0]);
    by_cluster[removal.cluster] = &removal;
    if (only_merges) removal.cost = std::numeric_limits<double>::infinity();
  }
  const std::int32_t* labels = partition_.labels().data();
  partition_.targets()->match(
      envoys, {labels, /*probes=*/6, kPartners}, [&](Targets::Matches found) {
        for (std::size_t i = 0; i < found.rows.size(); ++i) {
          Removal& removal = *by_cluster[labels[found.rows[i]]];
          for (const auto [key, partner] : std::span(found.leads + i * kPartners, kPartners)) {
            if (partner < 0) continue;
            const double cost = partition_.cost_to_merge(removal.cluster, partner);
            if (cost < removal.cost) removal = {cost, removal.cluster, partner, true};
          }
        }
      });
  if (only_merges)
    std::erase_if(removals, [](const Removal& removal) { return !removal.is_merge; });
}

std::vector<std::uint32_t> Relocator::find_cuts(double least, Random random) {
  std::vector<std::uint32_t> clusters;
  std::vector<std::uint32_t> stale;
  for (std::uint32_t c = 0; c < partition_.clusters(); ++c) {
    if (members(c).size() == 1 || !(partition_.error(c) - fines_of_cut(c) > least)) continue;
    clusters.push_back(c);
    if (cuts_[c].changed_at != partition_.cluster(c).changed_at) stale.push_back(c);
  }
  const Sketch& sketch = partition_.sketch();
  const std::size_t cycles = partition_.rows() / partition_.clusters() * (sketch.cols() + 60);
  sketch.workers().for_ranges({stale.size(), cycles}, [&](Range range) {
    Splitter splitter(partition_, range.worker);
    for (const std::uint32_t c : std::span(stale).subspan(range.begin, range.size())) {
      cuts_[c] = {splitter.cut(c, members(c), kRefinements, random.fork(c)), random.fork(c),
                  partition_.cluster(c).changed_at};
    }
  });
  return clusters;
}

std::vector<Relocator::Move> Relocator::choose(const Relocation& plan, Random random) {
  std::vector<Removal> candidates = removals();
  if (plan.chance == 0 && shares_.are_free()) consider_merges(candidates, plan.only_merges);
  if (candidates.empty()) return {};
  std::vector<double> costs(candidates.size());
  std::ranges::transform(candidates, costs.begin(), &Removal::cost);
  const auto clusters = find_cuts(std::ranges::min(costs) / plan.optimism, random);
  std::vector<double> losses(clusters.size());
  const auto gain_of = [&](std::size_t c) {
    return cuts_[c].gain * plan.optimism - fines_of_cut(c);
  };
  std::ranges::transform(clusters, losses.begin(), [&](std::size_t c) { return -gain_of(c); });
  const auto by_cost = ranked(std::move(costs), plan.chance, random);

  enum class Role : std::uint8_t { none, heir, cut, dissolved };
  std::vector<Role> roles(partition_.clusters());
  std::vector<Move> moves;
  auto next = by_cost.begin();
  for (const std::uint32_t place : ranked(std::move(losses), plan.chance, random)) {
    const std::uint32_t cut = clusters[place];
    if (roles[cut] == Role::dissolved) continue;
    // An heir stays, or two centres that each make the other needless could both go.
    next = std::find_if(next, by_cost.end(), [&](std::uint32_t i) {
      const Removal& removal = candidates[i];
      return removal.cluster != cut && roles[removal.cluster] == Role::none &&
             roles[removal.heir] != Role::dissolved;
    });
    if (next == by_cost.end() || moves.size() == plan.most) break;
    const Removal& removal = candidates[*next];
    if (!(gain_of(cut) > removal.cost)) break;
    roles[removal.heir] = Role::heir;
    roles[removal.cluster] = Role::dissolved;
    roles[cut] = Role::cut;
    moves.push_back({removal, cut, {}});
  }
  return moves;
}

void Relocator::carry_out(const std::vector<Move>& moves) {
  std::vector<bool> is_dissolved(partition_.clusters());
  for (const Move& move : moves) is_dissolved[move.removal.cluster] = true;
  for (const auto& [removal, cut, is_beyond] : moves) {
    for (const std::uint32_t row : members(removal.cluster)) {
      const std::int32_t rival = std::exchange(partition_.outlook(row).rival, -1);
      partition_.move(row, removal.is_merge || is_dissolved[rival] ? removal.heir : rival);
    }
    const RowList rows = members(cut);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      partition_.outlook(rows[i]).rival = -1;
      if (is_beyond[i]) partition_.move(rows[i], static_cast<std::int32_t>(removal.cluster));
    }
  }
  partition_.commit();
  partition_.regroup();
}

}  // namespace nucleate::search
