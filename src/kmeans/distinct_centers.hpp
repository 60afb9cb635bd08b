#pragma once

#include <vector>

#include "nucleate/matrix.hpp"

namespace nucleate {

/// The rows of a plain matrix that have the same bytes as no earlier one, in order.
std::vector<std::size_t> distinct_centers(MatrixView centers);

}  // namespace nucleate
