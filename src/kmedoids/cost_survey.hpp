#pragma once

#include <cmath>

#include "core/workers.hpp"
#include "nucleate/cost_matrix.hpp"

namespace nucleate {

/// `largest` and `are_whole` are of the finite costs.
struct CostSurvey {
  double largest = 0;
  bool are_whole = true;
  bool are_finite = true;

  void add(double cost) {
    are_finite &= !std::isinf(cost);
    if (std::isinf(cost)) return;
    largest = cost > largest ? cost : largest;
    are_whole &= cost >= 0x1p52 || (cost + 0x1p52) - 0x1p52 == cost;
  }
};

/// Rejects the first cost that is out of range, though not infinity. Unless it `asks_if_whole`, the
/// costs may be said not to be.
CostSurvey survey_costs(const CostMatrix& costs, bool asks_if_whole, Workers& workers);

}  // namespace nucleate
