// Checks of matrices at the library's boundary. `name` is what the message calls the matrix.
#pragma once

#include <string_view>

#include "core/magnitudes.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate {

void check_shape(MatrixView matrix, std::string_view name);

/// A plain scan. Back ends have faster ones for their rows.
Magnitudes magnitudes_of(MatrixView matrix);

/// If `found`, from any part of the matrix, shows a value that is not finite or is too large,
/// rejects the first such value by its row and column.
void check_not_too_large(MatrixView matrix, Magnitudes found, std::string_view name);

/// That, and rejects a matrix whose squares would all underflow. `found` covers the whole of it.
void check_values(MatrixView matrix, Magnitudes found, std::string_view name);

}  // namespace nucleate
