#pragma once

#include "backend/cost_session.hpp"
#include "selftest/random_problem.hpp"

namespace nucleate::testing {

/// A `Problem` under some metric, or a matrix in some layout. Matrices may be asymmetric, and have
/// ties, a diagonal that is not zero and extreme scales.
struct RandomCosts {
  explicit RandomCosts(std::uint64_t seed);

  std::size_t rows() const { return problem.points.rows(); }
  std::size_t k() const { return problem.options.n_clusters; }

  Problem problem;
  std::string description;
  Distance distance;
  std::shared_ptr<void> memory;
  CostInput input;
};

}  // namespace nucleate::testing
