#include "kmeans/seeding.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/mass.hpp"
#include "core/reference_distance.hpp"
#include "core/sampling.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

using Rows = std::vector<std::size_t>;

/// Up to `count` different rows, in proportion to their weights.
Rows draw_by_weight(const Job& job, std::size_t count, Random random, Workers& workers) {
  const std::size_t rows = job.points.rows();
  std::vector<bool> taken(rows);
  const auto weight_left = [&](std::size_t row) { return taken[row] ? 0.0 : job.weights[row]; };
  Rows chosen;
  double largest = job.weights.magnitudes().largest;
  while (largest > 0) {
    const double scale = mass_scale(largest, rows);
    const auto mass_of = [&](std::size_t row) { return to_mass(weight_left(row), scale); };
    for (const auto row : draw_by_mass(rows, mass_of, random.next(2 * count), workers)) {
      if (!taken[row]) chosen.push_back(row);
      taken[row] = true;
      if (chosen.size() == count) return chosen;
    }
    largest = 0;
    for (std::size_t row = 0; row < rows; ++row) largest = std::max(largest, weight_left(row));
  }
  return chosen;
}

Matrix gather_seeds(const Job& job, Rows seeds) {
  seeds.resize(job.n_clusters, seeds.front());
  return gather_rows(job.points, seeds);
}

/// About 2 + ln k, as in scikit-learn, in integers.
std::size_t trials_per_seed(std::size_t n_clusters) {
  return 2 + std::bit_width(n_clusters) * 7 / 10;
}

/// How many seeds to try for in one pass. Few against those already chosen, so that the scores
/// stay nearly current; few against the rows, so that rejection costs less than the pass.
std::size_t seeds_in_round(const Job& job, std::size_t chosen, std::size_t trials) {
  const std::size_t most = std::min({chosen / 4, job.points.rows() / 32, kMaxSeedBatch / trials});
  return std::clamp<std::size_t>(most, 1, job.n_clusters - chosen);
}

/// Takes the best of each `trials` draws that survive the seeds picked before them.
template <class T>
Rows pick_seeds(MatrixView candidates, const std::vector<Draw>& draws,
                const std::vector<std::uint64_t>& gains, std::size_t trials, Random random) {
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
    const double gain = static_cast<double>(gains[i]) * share_left;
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
  const std::size_t trials = trials_per_seed(job.n_clusters);
  Rows seeds = draw_by_weight(job, 1, random.fork(0), workers);
  Rows newest = seeds;
  while (seeds.size() < job.n_clusters) {
    workers.report({"seeding", seeds.size(), job.n_clusters});
    session.add_seeds(gather_rows(job.points, newest));
    Random round = random.fork(seeds.size());
    const auto draws = session.draw(round.next(trials * seeds_in_round(job, seeds.size(), trials)));
    if (draws.empty()) break;

    Rows drawn(draws.size());
    std::ranges::transform(draws, drawn.begin(), &Draw::row);
    const Matrix candidates = gather_rows(job.points, drawn);
    const auto gains = session.gains(candidates);
    newest = with_element_type(candidates.type(), [&]<class T>(T) {
      return pick_seeds<T>(candidates, draws, gains, trials, round);
    });
    seeds.insert(seeds.end(), newest.begin(), newest.end());
  }
  return gather_seeds(job, seeds);
}

}  // namespace nucleate
