#pragma once

#include <cstddef>
#include <vector>

#include "backend/session.hpp"

namespace nucleate {

struct Relocation {
  std::size_t row;
  std::size_t from;
  std::size_t to;
};

/// Pairs the clusters that have no weight with the rows farthest from their centres. Some stay
/// unpaired when too few rows are away from a centre.
std::vector<Relocation> plan_relocations(const Job& job, Session& session, MatrixView centers);

}  // namespace nucleate
