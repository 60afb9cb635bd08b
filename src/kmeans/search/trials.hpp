// Ways out of a local optimum: move some centres, let the rows settle, and go back if that did not
// pay (as in random swap, Fränti, 2018). Neither ever ends with a higher loss than it began.
#pragma once

#include "kmeans/search/descent.hpp"

namespace nucleate::search {

/// Keeps only what lowers the loss, until it has matched `visits` rows or often failed.
void run_trials(Descent& descent, std::size_t visits);

/// Also keeps some that raise it, less and less: simulated annealing.
void wander(Descent& descent, Random random);

}  // namespace nucleate::search
