// Going on past a solution that no swap improves.
#pragma once

#include <cstddef>
#include <vector>

#include "core/random.hpp"
#include "kmedoids/swap/descent.hpp"
#include "kmedoids/swap/lagrangian.hpp"

namespace nucleate {

class Exploration {
 public:
  /// Improves `best` in place.
  Exploration(Landscape& landscape, Descent& descent, Solution& best, Random random)
      : landscape_(landscape), descent_(descent), best_(best), random_(random) {}

  /// One short anneal among the `count` most profitable sites of the shortlist.
  void glance(std::size_t count);
  /// Starts from the choices of the Lagrangian bound, and anneals among the sites that it does not
  /// rule out, until it meets the loss or neither helps any more.
  void search(Indices candidates);

 private:
  /// Improves the bound, and absorbs what it chooses on the way.
  void follow(LagrangianBound& bound, std::size_t steps);
  /// A bound that leaves no room for a better solution.
  Ticks enough() const;
  /// Anneals among the best `most_sites` of `sites`, twice at once, and absorbs the results.
  void perturb(std::vector<Index> sites, std::size_t most_sites, std::size_t sweeps, double heat);
  /// Takes what is better in another solution.
  void absorb(std::vector<Index> sites);

  Landscape& landscape_;
  Descent& descent_;
  Solution& best_;
  Random random_;
};

}  // namespace nucleate
