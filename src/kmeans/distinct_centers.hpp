#pragma once

#include <vector>

#include "nucleate/matrix.hpp"

namespace nucleate {

/// The rows of a plain matrix in order, with only the first `copies` of any that have the same
/// bytes.
std::vector<std::size_t> distinct_centers(MatrixView centers, std::size_t copies);

}  // namespace nucleate
