#include "kmeans/search/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace nucleate::search {

void Descent::place_new_rows() { run_sweep({.since = partition_.clock()}); }

void Descent::restore(const Checkpoint& checkpoint, std::size_t& trial_visits) {
  Round round;
  Partition::State state;
  std::uint32_t clock = 0;
  if (checkpoint.restore("round", round, trial_visits, visits_, random_, relocator_.cuts(), clock,
                         state.labels, state.outlooks, state.clusters, state.sums)) {
    partition_.resume(std::move(state), clock);
    resumed_ = round;
  }
}

void Descent::run(const Stage& stage, const Checkpoint& checkpoint) {
  const std::size_t rounds = stage.is_last ? budget_.last_rounds : budget_.early_rounds;
  const double daring = stage.is_first || !stage.is_last ? 1 : 0.6;
  const Round first = std::exchange(resumed_, std::nullopt).value_or(Round());
  bool relocates = first.relocates;
  for (std::size_t round = first.number; visits_ < stage.most_visits; ++round) {
    const Partition::State& state = partition_.state();
    checkpoint.save("round", Round{round, relocates}, stage.trial_visits, visits_, random_,
                    relocator_.cuts(), partition_.clock(), state.labels, state.outlooks,
                    state.clusters, state.sums);
    partition_.sketch().workers().report({"searching", std::min(round - 1, rounds), rounds});
    const double youth =
        std::max(1 - static_cast<double>(round) / static_cast<double>(rounds), 0.0);
    partition_.regroup();
    const double gain = run_round(round == 1 ? 0 : 2.5 * youth, 0);
    partition_.sketch().workers().report_step([&] {
      const Sketch& sketch = partition_.sketch();
      return partition_.loss() / static_cast<double>(partition_.rows()) *
             sketch.settings().total_weight / (sketch.unit() * sketch.unit()) /
             (sketch.settings().is_spherical ? 2 : 1);
    });
    const double least = least_gain() * (stage.is_last ? 1 : 4);
    const bool is_over = round >= rounds && gain <= least;
    if (is_over && (round > 1 || !stage.is_first)) return;

    const double before = partition_.loss();
    if (relocates) {
      const Relocation plan{partition_.clusters(), 1.25 + daring * youth};
      // Optimism can undo its own moves for ever.
      relocates = relocator_.relocate(plan, Random(random_.next())) > 0 && round < rounds + 8;
    }
    if (!relocates && gain <= least && is_clear_cut()) return;
    if (is_over && before - partition_.loss() <= least) return place_new_rows();
  }
}

bool Descent::is_clear_cut() const {
  const double usual = partition_.loss() / static_cast<double>(partition_.rows());
  std::size_t close = 0;
  for (std::size_t row = 0; row < partition_.rows(); ++row) {
    const Outlook& outlook = partition_.outlook(row);
    close += outlook.rival >= 0 && outlook.gap > usual ? 0 : 1;
  }
  return close * 20 * partition_.clusters() <= partition_.rows();
}

void Descent::shake(std::size_t centers, double chance) {
  relocator_.relocate({centers, 1e30, chance}, Random(random_.next()));
}

void Descent::settle(std::uint32_t since, double bar, double heat) {
  if (heat > 0) run_sweep({.since = since, .temperature = heat * gap_quantile(0.5)});
  // What one centre's move is worth does not grow with their number.
  const double least = 2 * least_gain() / static_cast<double>(partition_.clusters());
  for (int round = 0; round < 30; ++round) {
    const double gain = run_round(0, std::exchange(since, partition_.clock()));
    if (gain <= least || partition_.loss() - 5 * gain > bar) return;
  }
}

Tally Descent::run_sweep(Sweep plan) {
  plan.probes = probes_;
  plan.random = Random(random_.next());
  const Tally tally = sweep(partition_, plan);
  visits_ += tally.visits;
  return tally;
}

double Descent::run_round(double heat, std::uint32_t since) {
  const double before = partition_.loss();
  const std::uint32_t began = partition_.clock();
  // Where clusters stand far apart, heat to match the gaps would melt the small ones.
  const double temperature =
      heat == 0 ? 0 : heat * std::min(gap_quantile(0.5), 4 * quantile(&Outlook::distance, 0.5));
  const Tally tally = run_sweep({.since = since, .temperature = temperature});
  // The rows that move next are among those that nearly did, which are quicker to sweep.
  const double moved = static_cast<double>(tally.moves) / static_cast<double>(partition_.rows());
  const double share = std::clamp(8 * moved, 0.06, 0.3);
  const bool was_local = 2 * tally.visits < partition_.rows();
  const long count = was_local || tally.moves == 0 ? 0 : std::lround(budget_.near_passes / share);
  for (long near = 0; near < count; ++near) {
    const Sweep plan{.since = began, .widest_gap = gap_quantile(share), .temperature = temperature};
    if (run_sweep(plan).moves == 0) break;
  }
  return before - partition_.loss();
}

float Descent::quantile(float Outlook::* measure, double share) const {
  std::vector<float> values;
  for (std::size_t row = 0; row < partition_.rows(); row += partition_.rows() / 128 + 1) {
    const Outlook& outlook = partition_.outlook(row);
    if (outlook.rival >= 0) values.push_back(std::abs(outlook.*measure));
  }
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

double Descent::least_gain() const {
  const double loss = partition_.loss();
  const double explained = std::max(partition_.spread() - loss, loss / 1000);
  return budget_.least_gain * std::min(loss, explained);
}

}  // namespace nucleate::search
