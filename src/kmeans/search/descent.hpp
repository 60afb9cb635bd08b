// Rounds of sweeps and relocations, down to a local optimum.
#pragma once

#include "checkpoint/checkpoint.hpp"
#include "kmeans/search/budget.hpp"
#include "kmeans/search/relocator.hpp"
#include "kmeans/search/sweeps.hpp"

namespace nucleate::search {

class Descent {
 public:
  struct Stage {
    bool is_first;
    bool is_last;
    std::size_t most_visits;   ///< It stops once `visits()` gets here.
    std::size_t trial_visits;  ///< Only kept, for `restore`.
  };

  Descent(Partition& partition, const Budget& budget, std::size_t probes, Shares shares,
          Random random)
      : partition_(partition),
        budget_(budget),
        probes_(probes),
        random_(random),
        relocator_(partition, shares) {}

  Partition& partition() const { return partition_; }
  Budget& budget() { return budget_; }
  /// How many rows have been matched.
  std::size_t visits() const { return visits_; }

  /// Sweeps only the rows that have no cluster, or whose cluster has just been cut or dissolved.
  void place_new_rows();
  /// Starts hot and optimistic, and cools. Each round begins by saving all that it depends on.
  void run(const Stage& stage, const Checkpoint& checkpoint);
  /// Goes to the checkpoint's round, if it has one. The next `run` then goes on from there.
  void restore(const Checkpoint& checkpoint, std::size_t& trial_visits);
  bool is_under_way() const { return resumed_.has_value(); }
  /// Whether hardly a row is near a border, so that heat and trials would find nothing.
  bool is_clear_cut() const;
  /// Moves centres whether or not that seems to pay.
  void shake(std::size_t centers, double chance);
  /// Sweeps what has changed since the clock read `since`, until the loss hardly falls, or falls
  /// too slowly to get below `bar`.
  void settle(std::uint32_t since, double bar, double heat = 0);

 private:
  struct Round {
    std::size_t number = 1;
    bool relocates = true;
  };

  Tally run_sweep(Sweep plan);
  /// Returns the gain. At a `heat` of 1, a move may cost up to the median gap.
  double run_round(double heat, std::uint32_t since);
  /// The gap that this share of the rows is within.
  float gap_quantile(double share) const { return quantile(&Outlook::gap, share); }
  float quantile(float Outlook::* measure, double share) const;
  double least_gain() const;

  Partition& partition_;
  Budget budget_;
  std::size_t probes_;
  Random random_;
  Relocator relocator_;
  std::size_t visits_ = 0;
  std::optional<Round> resumed_;
};

}  // namespace nucleate::search
