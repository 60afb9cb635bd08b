#pragma once

#include "backend/session.hpp"

namespace nucleate {

/// The centres of least loss for one column, in rising order. If there are too few distinct values,
/// the first repeats at the end.
Matrix optimal_centers_on_line(const Job& job, Workers& workers);

}  // namespace nucleate
