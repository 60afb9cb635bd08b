#pragma once

#include <vector>

#include "core/exact_sum.hpp"
#include "core/weights.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// The weighted sum of rows' squared distances, which workers add to at once.
class LossSums {
 public:
  LossSums(const Weights& weights, const Workers& workers)
      : weights_(weights), sums_(workers.count()) {}

  void add(Range rows, const double* distances) {
    ExactSum& sum = sums_[rows.worker];
    for (std::size_t i = 0; i < rows.size(); ++i) sum.add(weights_[rows.begin + i] * distances[i]);
  }

  ExactSum total() const {
    ExactSum total;
    for (const ExactSum& sum : sums_) total.add(sum);
    return total;
  }

 private:
  const Weights& weights_;
  std::vector<ExactSum> sums_;
};

}  // namespace nucleate
