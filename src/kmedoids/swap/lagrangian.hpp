// The Lagrangian bound for the p-median problem (Beasley, 1993). Give each client a price. A site's
// surplus is the sum of what its clients' prices exceed their costs by. No solution costs less than
// the prices less the p largest surpluses. That is computed in ticks, so it holds without rounding.
#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "kmedoids/swap/landscape.hpp"

namespace nucleate {

/// `wanted`, and as many random `candidates` as make a step of the bound take a few milliseconds.
std::vector<Index> affordable_sites(Indices candidates, Indices wanted, std::size_t clients,
                                    std::size_t slots, Random& random);

class LagrangianBound {
 public:
  /// The bound is on choices among `sites`, which include the solution's.
  LagrangianBound(Landscape& landscape, const Solution& solution, std::vector<Index> sites);

  /// Moves the prices towards a higher bound, by the volume algorithm (Barahona and Anbil, 2000),
  /// until the steps run out, it stalls, or it reaches `enough`. `loss` is that of the best
  /// solution.
  void improve(std::size_t steps, Ticks loss, Ticks enough);
  /// Takes in those of all other sites that matter most, so that the bound holds for any choice.
  /// Returns whether any of them did matter.
  bool take_in_others();

  Ticks value() const { return best_.value; }
  bool has_stalled() const;
  /// The sites that the prices chose last, fixed ones first: a start that is often near the
  /// optimum.
  std::vector<Index> chosen() const;
  /// Goes on from the best prices with long steps again.
  void restart();
  /// The sites that a solution cheaper than `loss` could open; at most `count`, the likeliest
  /// first.
  std::vector<Index> core(Ticks loss, std::size_t count) const;

 private:
  struct Point {
    std::vector<Ticks> prices;
    std::vector<Ticks> surpluses;  ///< By site.
    Ticks least_chosen_surplus = 0;
    Ticks value = 0;
  };

  void measure(Indices sites);
  /// Completes the trial from its prices, and finds how many chosen sites each client lacks.
  void evaluate();

  Landscape& landscape_;
  std::vector<Index> sites_;  ///< The fixed ones, the other chosen ones, and the rest.
  std::size_t slots_;
  Point trial_;
  Point best_;
  std::vector<double> shortfalls_;
  std::vector<double> direction_;
  std::vector<SwapScratch> scratches_;
  double step_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace nucleate
