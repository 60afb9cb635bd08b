#include "seeding/seeding.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/mass.hpp"
#include "core/sampler.hpp"

namespace nucleate {
namespace {

/// A little over scikit-learn's 2 + ln k; and twice it while a sample blurs the scores.
std::size_t trials_per_seed(const SeedingPlan& plan, std::size_t chosen) {
  if (!plan.greedy) return 1;
  const std::size_t bits = std::bit_width(plan.seeds);
  return seed_sample_size(chosen) < 2 * plan.rows() ? 6 + bits : 4 + bits * 7 / 10;
}

/// How many seeds to try for in one pass. Few against those already chosen, so that the scores
/// stay nearly current; few against the rows, so that rejection costs less than the pass.
std::size_t seeds_in_round(const SeedingPlan& plan, std::size_t chosen, std::size_t trials) {
  // Without scores, and on so few rows that a pass is mostly its set-up, rounds can be bolder.
  const bool is_bold = !plan.greedy && plan.rows() < 512;
  const std::size_t wanted =
      is_bold ? std::min<std::size_t>(2 * chosen, 16) : std::min(chosen / 4, plan.rows() / 32);
  const std::size_t most = std::min(wanted, plan.most_candidates / trials);
  return std::clamp<std::size_t>(most, 1, plan.seeds - chosen);
}

/// The mass that each candidate would remove: its own row's exactly, and the others' from a sample.
std::vector<double> estimate_gains(const std::vector<Draw>& draws, std::size_t seeds,
                                   Random& random, SeedSpace& space) {
  const auto sample = space.distances().sample(seed_sample_size(seeds), random.next());
  const auto sampled = space.gains(sample);
  std::vector<double> gains;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const auto own = std::ranges::lower_bound(sample, draws[i].row, {}, &SampledRow::row);
    const std::uint64_t counted = own != sample.end() && own->row == draws[i].row ? own->mass : 0;
    gains.push_back(static_cast<double>(sampled[i] + draws[i].mass) - static_cast<double>(counted));
  }
  return gains;
}

/// Takes the best of each `trials` draws that survive the seeds picked before them.
Rows pick_seeds(const SeedSpace& space, const std::vector<Draw>& draws,
                const std::vector<double>& gains, std::size_t trials, Random random) {
  Rows rows;
  std::vector<std::size_t> places;
  std::size_t survivors = 0;
  std::size_t best = 0;
  constexpr double kNone = -std::numeric_limits<double>::infinity();
  double best_gain = kNone;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const double distance = space.nearest(draws, i, places);
    const double share_left = distance / draws[i].distance;
    if (random.uniform() >= share_left) continue;
    const double gain = gains[i] * share_left;
    if (gain > best_gain) {
      best = i;
      best_gain = gain;
    }
    if (++survivors % trials == 0) {
      rows.push_back(draws[best].row);
      places.push_back(best);
      best_gain = kNone;
    }
  }
  return rows;
}

Rows rows_of(std::span<const Draw> draws) {
  Rows rows(draws.size());
  std::ranges::transform(draws, rows.begin(), &Draw::row);
  return rows;
}

}  // namespace

Rows draw_by_weight(const Weights& weights, std::size_t rows, std::size_t count, Random random,
                    Workers& workers, const Peers& peers) {
  constexpr std::size_t kNoRow = ~std::size_t{0};
  std::vector<bool> taken(rows);
  Rows chosen;
  double largest = weights.magnitudes().largest;
  while (largest > 0) {
    const double scale = mass_scale(largest, peers.all_rows(rows));
    // Rows taken in this round keep their mass until the next, since the sampler has summed it.
    const auto mass_of = [&weights, scale, was_taken = taken](std::size_t row) {
      return was_taken[row] ? 0 : to_mass(weights[row], scale);
    };
    const Sampler sampler(rows, mass_of, workers, peers);
    Rows fresh(2 * count, kNoRow);
    for (std::size_t& row : fresh) {
      const auto own = sampler.draw_own(random.next());
      if (!own || taken[own->row]) continue;
      taken[own->row] = true;
      row = peers.first_row() + own->row;
    }
    peers.complete(fresh.data(), fresh.size(), sizeof(std::size_t),
                   [&](std::size_t i) { return fresh[i] != kNoRow; });
    for (const std::size_t row : fresh) {
      if (row != kNoRow) chosen.push_back(row);
      if (chosen.size() == count) return chosen;
    }
    largest = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (!taken[row]) largest = std::max(largest, weights[row]);
    }
    largest = peers.largest(largest);
  }
  return chosen;
}

Rows draw_by_distance(const SeedingPlan& plan, SeedSpace& space, Random random, Workers& workers) {
  Rows seeds = draw_by_weight(plan.weights, plan.own_rows, 1, random.fork(0), workers, plan.peers);
  Rows newest = seeds;
  while (seeds.size() < plan.seeds) {
    workers.report({"seeding", seeds.size(), plan.seeds});
    space.add_seeds(newest);
    const std::size_t trials = trials_per_seed(plan, seeds.size());
    Random round = random.fork(seeds.size());
    const auto draws =
        space.distances().draw(round.next(trials * seeds_in_round(plan, seeds.size(), trials)));
    if (draws.empty()) break;
    space.set_candidates(rows_of(draws));

    const auto gains = plan.greedy ? estimate_gains(draws, seeds.size(), round, space)
                                   : std::vector<double>(draws.size());
    newest = pick_seeds(space, draws, gains, trials, round);
    seeds.insert(seeds.end(), newest.begin(), newest.end());
  }
  return seeds;
}

}  // namespace nucleate
