#pragma once

#include <utility>

#include "nucleate/assign.hpp"

namespace nucleate {

/// `predict` and `inertia` by one search.
std::pair<std::vector<std::int32_t>, double> labels_and_inertia(MatrixView points,
                                                                MatrixView centers,
                                                                std::span<const double> weights,
                                                                const Execution& execution);

}  // namespace nucleate
