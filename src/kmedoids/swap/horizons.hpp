// The search's view of the costs: in ticks, and cut off at a horizon for each client, a little
// beyond its second site. That leaves few pairs that matter.
//
// Cutting off only lowers costs. So if every client is served within its horizon and no swap helps
// in this view, then none helps in truth.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

class Horizons {
 public:
  /// Weighted costs are told apart up to `most`, and finely where their total is near it. Ticks
  /// leave room for a slot's bits. Every horizon starts at 0.
  Horizons(const Weights& weights, std::size_t clients, std::size_t slots, double most);

  /// The ticks for `most`, and so for a client that is not served at all.
  Ticks most() const { return most_; }
  /// Whether a loss has fallen so far below `most` that finer ticks are due.
  bool is_coarse_for(Ticks loss) const { return loss < most_ >> 12; }
  double cost_of(Ticks ticks) const { return static_cast<double>(ticks) / scale_; }
  Ticks ticks(Index client, double cost) const {
    return std::min(to_ticks(cost, ticks_per_cost_[client]), most_);
  }

  std::size_t clients() const { return limits_.size(); }
  Ticks operator[](std::size_t client) const { return limits_[client]; }
  const Ticks* limits() const { return limits_.data(); }
  /// The nearest open site when the horizon was placed, which is no farther than it.
  Index witness(Index client) const { return witnesses_[client]; }
  const double* ticks_per_cost() const { return ticks_per_cost_.data(); }
  /// No cost at or above its client's radius is within the horizon.
  const double* radii() const { return radii_.data(); }

  /// Places a client's horizon by the costs of its nearest sites, of which `nearest` is the first:
  /// `reach` of the way from the second to the last.
  void place(Index client, std::span<const double> costs, Index nearest, double reach);

 private:
  const Weights& weights_;
  double scale_;
  Ticks most_;
  std::vector<double> ticks_per_cost_;
  std::vector<Ticks> limits_;
  std::vector<double> radii_;
  std::vector<Index> witnesses_;
};

}  // namespace nucleate
