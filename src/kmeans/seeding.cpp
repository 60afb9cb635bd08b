#include "kmeans/seeding.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/mass.hpp"
#include "core/reference_distance.hpp"
#include "core/sampler.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

using Rows = std::vector<std::size_t>;

/// Up to `count` different rows, in proportion to their weights.
Rows draw_by_weight(const Job& job, std::size_t count, Random random, Workers& workers) {
  const std::size_t rows = job.points.rows();
  std::vector<bool> taken(rows);
  Rows chosen;
  double largest = job.weights.magnitudes().largest;
  while (largest > 0) {
    const double scale = mass_scale(largest, rows);
    // Rows taken in this round keep their mass until the next, since the sampler has summed it.
    const auto mass_of = [&job, scale, was_taken = taken](std::size_t row) {
      return was_taken[row] ? 0 : to_mass(job.weights[row], scale);
    };
    const Sampler sampler(rows, mass_of, workers);
    for (const std::uint64_t bits : random.next(2 * count)) {
      const std::size_t row = sampler.draw(bits).row;
      if (!taken[row]) chosen.push_back(row);
      taken[row] = true;
      if (chosen.size() == count) return chosen;
    }
    largest = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (!taken[row]) largest = std::max(largest, job.weights[row]);
    }
  }
  return chosen;
}

Matrix gather_seeds(const Job& job, Rows seeds) {
  seeds.resize(job.n_clusters, seeds.front());
  return gather_rows(job.points, seeds);
}

/// A little over scikit-learn's 2 + ln k; and twice it while a sample blurs the scores.
std::size_t trials_per_seed(const Job& job, std::size_t chosen) {
  const std::size_t bits = std::bit_width(job.n_clusters);
  return seed_sample_size(chosen) < 2 * job.points.rows() ? 6 + bits : 4 + bits * 7 / 10;
}

/// How many seeds to try for in one pass. Few against those already chosen, so that the scores
/// stay nearly current; few against the rows, so that rejection costs less than the pass.
std::size_t seeds_in_round(const Job& job, std::size_t chosen, std::size_t trials) {
  const std::size_t most = std::min({chosen / 4, job.points.rows() / 32, kMaxSeedBatch / trials});
  return std::clamp<std::size_t>(most, 1, job.n_clusters - chosen);
}

/// The mass that each candidate would remove: its own row's exactly, and the others' from a sample.
std::vector<double> estimate_gains(MatrixView candidates, const std::vector<Draw>& draws,
                                   std::size_t seeds, Random& random, Session& session) {
  const auto sample = session.sample(seed_sample_size(seeds), random.next());
  const auto sampled = session.gains(candidates, sample);
  std::vector<double> gains;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const auto own = std::ranges::lower_bound(sample, draws[i].row, {}, &SampledRow::row);
    const std::uint64_t counted = own != sample.end() && own->row == draws[i].row ? own->mass : 0;
    gains.push_back(static_cast<double>(sampled[i] + draws[i].mass) - static_cast<double>(counted));
  }
  return gains;
}

/// Takes the best of each `trials` draws that survive the seeds picked before them.
template <class T>
Rows pick_seeds(MatrixView candidates, const std::vector<Draw>& draws,
                const std::vector<double>& gains, std::size_t trials, Random random) {
  std::vector<const T*> picked;
  Rows rows;
  std::size_t survivors = 0;
  std::size_t best = 0;
  double best_gain = -1;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    double distance = draws[i].distance;
    for (const T* seed : picked) {
      distance =
          std::min(distance, reference_distance(row_of<T>(candidates, i), seed, candidates.cols()));
    }
    const double share_left = distance / draws[i].distance;
    if (random.uniform() >= share_left) continue;
    const double gain = gains[i] * share_left;
    if (gain > best_gain) {
      best = i;
      best_gain = gain;
    }
    if (++survivors % trials == 0) {
      picked.push_back(row_of<T>(candidates, best));
      rows.push_back(draws[best].row);
      best_gain = -1;
    }
  }
  return rows;
}

}  // namespace

Matrix seed_randomly(const Job& job, Random random, Workers& workers) {
  return gather_seeds(job, draw_by_weight(job, job.n_clusters, random, workers));
}

Matrix seed_kmeans_plus_plus(const Job& job, Random random, Session& session, Workers& workers) {
  Rows seeds = draw_by_weight(job, 1, random.fork(0), workers);
  Rows newest = seeds;
  while (seeds.size() < job.n_clusters) {
    workers.report({"seeding", seeds.size(), job.n_clusters});
    session.add_seeds(gather_rows(job.points, newest));
    const std::size_t trials = trials_per_seed(job, seeds.size());
    Random round = random.fork(seeds.size());
    const auto draws = session.draw(round.next(trials * seeds_in_round(job, seeds.size(), trials)));
    if (draws.empty()) break;

    Rows drawn(draws.size());
    std::ranges::transform(draws, drawn.begin(), &Draw::row);
    const Matrix candidates = gather_rows(job.points, drawn);
    const auto gains = estimate_gains(candidates, draws, seeds.size(), round, session);
    newest = with_element_type(candidates.type(), [&]<class T>(T) {
      return pick_seeds<T>(candidates, draws, gains, trials, round);
    });
    seeds.insert(seeds.end(), newest.begin(), newest.end());
  }
  return gather_seeds(job, seeds);
}

}  // namespace nucleate
