// Perturbation by simulated annealing: swaps that lose a little are made too, ever more rarely.
#pragma once

#include <cstddef>

#include "core/random.hpp"
#include "kmedoids/swap/solution.hpp"

namespace nucleate {

struct Cooling {
  Ticks temperature;  ///< At the start: a swap that loses this much is made half the time.
  std::size_t sweeps;
};

/// Ends where no swap with any of `sites` helps. It moves no horizon, so several may run at once.
void anneal(Solution& solution, Indices sites, Cooling cooling, Random random, Workers& workers);

}  // namespace nucleate
