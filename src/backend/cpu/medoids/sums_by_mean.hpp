#pragma once

#include "backend/cost_session.hpp"

namespace nucleate::cpu {

/// `CostSession::bound_sums` for squared Euclidean and cosine distances, without measuring pairs: a
/// site's sum depends only on its distance from the clients' mean.
void bound_sums_by_mean(const RowSource& source, const CostGroup& group, const Weights& weights);

}  // namespace nucleate::cpu
