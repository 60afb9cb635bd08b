#pragma once

#include <cstddef>
#include <vector>

#include "backend/session.hpp"

namespace nucleate {

struct Relocations {
  struct Move {
    std::size_t row;  ///< Of `rows`.
    double weight;
    std::size_t from;
    std::size_t to;
  };
  Matrix rows;
  std::vector<Move> moves;
};

/// Pairs the clusters that have no weight with the rows farthest from their centres. Some stay
/// unpaired when too few rows are away from a centre.
Relocations plan_relocations(const Job& job, Session& session, MatrixView centers);

}  // namespace nucleate
