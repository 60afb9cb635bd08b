#include "kmeans/search/trials.hpp"

#include <algorithm>

namespace nucleate::search {
namespace {

/// The partition as of the last trial that was kept.
class KeptPartition {
 public:
  explicit KeptPartition(Descent& descent) : descent_(descent), partition_(descent.partition()) {
    descent_.settle(0, partition_.loss());
    keep();
  }

  double loss() const { return loss_; }
  const Partition::State& state() const { return state_; }

  /// Returns whether the loss came out below `bar`, and so the trial was kept.
  bool attempt(std::size_t centers, double chance, double heat, double bar) {
    const std::uint32_t since = partition_.clock();
    descent_.shake(centers, chance);
    descent_.settle(since, bar, heat);
    if (partition_.loss() < bar) {
      keep();
      return true;
    }
    partition_.restore(state_, since);
    return false;
  }

  void go_to(const Partition::State& state) {
    partition_.restore(state, 0);
    keep();
  }

 private:
  void keep() {
    loss_ = partition_.loss();
    state_ = partition_.state();
  }

  Descent& descent_;
  Partition& partition_;
  Partition::State state_;
  double loss_ = 0;
};

}  // namespace

void run_trials(Descent& descent, std::size_t visits) {
  const std::size_t k = descent.partition().clusters();
  const std::size_t rows = descent.partition().rows();
  const std::size_t last_visit = descent.visits() + visits;
  KeptPartition kept(descent);
  std::size_t centers = k / 32 + 1;
  // Choosing and going back cost about as much as matching a quarter of the rows.
  for (std::size_t failures = 0, overhead = 0;
       failures < k && descent.visits() + overhead < last_visit; overhead += rows / 4) {
    const bool has_paid = kept.attempt(centers, 0.5, 0, kept.loss() * (1 - 1e-9));
    failures = has_paid ? 0 : failures + 1;
    if (!has_paid) centers -= centers / 2;
  }
}

void wander(Descent& descent, Random random) {
  Partition& partition = descent.partition();
  const std::size_t k = partition.clusters();
  const std::size_t affordable =
      3'000'000'000 / ((partition.rows() + 4 * k) * (partition.sketch().cols() + 16));
  const std::size_t trials = std::min(k * (200 + 36 * k), affordable);
  KeptPartition kept(descent);
  Partition::State best = kept.state();
  double least = kept.loss();
  for (std::size_t trial = 0; trial < trials; ++trial) {
    partition.sketch().workers().report({"searching", trial, trials});
    if (trial == trials / 8 * 7) kept.go_to(best);
    const double youth = 1 - static_cast<double>(trial) / static_cast<double>(trials);
    const double allowance =
        0.4 * youth * youth * least / static_cast<double>(k) * random.uniform();
    const std::size_t centers = 1 + Random::below(random.next(), 2);
    const double heat = Random::below(random.next(), 4) == 0 ? 0.7 : 0;
    if (kept.attempt(centers, 0.9, heat, kept.loss() + allowance) && kept.loss() < least) {
      least = kept.loss();
      best = kept.state();
    }
  }
  kept.go_to(best);
}

}  // namespace nucleate::search
