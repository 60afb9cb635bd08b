// The operations of `CostSession` that look at every bound of a tile.
#pragma once

#include "backend/cost_session.hpp"
#include "backend/cpu/medoids/row_screen.hpp"

namespace nucleate::cpu {

Nearest find_nearest(const RowSource& source, RowScreen& screen, Indices clients, Indices sites,
                     std::size_t depth, Workers& workers);

void bound_sums_by_tiles(RowScreen& screen, std::span<const CostGroup> groups,
                         const Weights& weights, Workers& workers);

}  // namespace nucleate::cpu
