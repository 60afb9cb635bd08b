#pragma once

#include "backend/sources/row_source.hpp"

namespace nucleate {

/// `CostSource::all_costs` for plain rows under any metric but haversine. Each row is widened once,
/// and not once for each pair.
void costs_by_tile(const RowSource& source, SumTile sum_tile, Indices clients, Indices sites,
                   double* out);

}  // namespace nucleate
