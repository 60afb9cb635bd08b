// A sketch's rows in clusters, with the sums that say what any move of one row is worth.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "backend/sketch/targets.hpp"

namespace nucleate::search {

/// What a row found when it was last matched.
struct Outlook {
  std::int32_t rival = -1;  ///< The best other cluster, if any.
  float distance = 0;       ///< Squared, to its own centre.
  float gap = 0;            ///< What moving to the rival would add to the loss.
};

struct Cluster {
  double weight = 0;
  double squares = 0;      ///< The weighted sum of its rows' squared norms.
  double sum_squares = 0;  ///< The squared norm of their weighted sum.
  std::uint32_t size = 0;
  std::uint32_t changed_at = 0;
};

class Partition {
 public:
  /// All that a search may want to go back to.
  struct State {
    std::vector<std::int32_t> labels;  ///< -1 for a row that has yet to join.
    std::vector<Outlook> outlooks;
    std::vector<Cluster> clusters;
    std::vector<double> sums;
  };

  Partition(const Sketch& sketch, std::size_t clusters);

  const Sketch& sketch() const { return sketch_; }
  const std::shared_ptr<Targets>& targets() const { return targets_; }
  std::size_t rows() const { return state_.labels.size(); }
  std::size_t clusters() const { return state_.clusters.size(); }
  const std::vector<std::int32_t>& labels() const { return state_.labels; }
  Outlook& outlook(std::size_t row) { return state_.outlooks[row]; }
  const Outlook& outlook(std::size_t row) const { return state_.outlooks[row]; }
  const Cluster& cluster(std::size_t index) const { return state_.clusters[index]; }
  const double* sum(std::size_t index) const { return &state_.sums[index * sketch_.width()]; }

  /// Takes in the sketch's rows up to `rows`, as yet in no cluster.
  void grow(std::size_t rows);
  /// The label and the sizes change at once. Each row may move once before `commit`.
  void move(std::uint32_t row, std::int32_t to);
  /// Moves a row to its rival if, by the present sums, that adds less than `allowance` to the loss.
  /// For a sketch of floats, whose sums never lag. Returns what it adds, or would.
  double try_move(std::uint32_t row, double allowance);
  /// Brings the sums and the targets up to date. No cluster may be empty.
  void commit();
  /// Puts the centres in their cells again, if there are cells.
  void regroup() {
    if (targets_->has_hubs()) targets_->regroup();
  }
  /// Rises with each commit.
  std::uint32_t clock() const { return clock_; }

  const State& state() const { return state_; }
  /// `state` is from when the clock read `since`.
  void restore(const State& state, std::uint32_t since);
  /// `state` is another partition's, whose clock read `clock`.
  void resume(State state, std::uint32_t clock);

  // What a row at this squared distance from a cluster's centre adds by joining it, or saves by
  // leaving it.
  double cost_to_join(std::size_t index, double weight, double distance) const;
  double gain_to_leave(std::size_t index, double weight, double distance) const;

  /// What joining two clusters would add to the loss.
  double cost_to_merge(std::size_t one, std::size_t other) const;

  double error(std::size_t index) const { return error_of(cluster(index)); }
  double loss() const;
  /// The loss with all the rows in one cluster.
  double spread() const;

 private:
  /// A pending change of a cluster's sum, in that cluster's chain of them.
  struct Deposit {
    std::uint32_t row;
    float weight;
    std::size_t next;
  };
  static constexpr std::size_t kNone = ~std::size_t{0};

  /// What a cluster's sum is divided by to give its centre.
  double mass_of(const Cluster& own) const;
  double mass(std::size_t index) const { return mass_of(cluster(index)); }
  double error_of(const Cluster& own) const;
  void change(std::uint32_t index, std::uint32_t row, float weight);
  void deposit(std::size_t index, std::uint32_t row, float weight, std::size_t worker);
  void publish();

  const Sketch& sketch_;
  bool is_spherical_;
  bool defers_sums_;
  std::shared_ptr<Targets> targets_;
  State state_;
  std::uint32_t clock_ = 1;
  std::vector<std::uint32_t> changed_;
  std::vector<std::size_t> last_deposit_;
  std::vector<Deposit> deposits_;
};

}  // namespace nucleate::search
