#include "core/validation.hpp"

#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace nucleate {

void check_shape(MatrixView matrix, std::string_view name) {
  if (matrix.rows() == 0) reject("there are no rows in ", name);
  if (matrix.cols() == 0) reject("there are no columns in ", name);
  if (matrix.rows() > kMaxRows || matrix.cols() > kMaxCols) {
    reject("the shape of ", name, " is ", matrix.rows(), " x ", matrix.cols(), "; the limit is ",
           kMaxRows, " x ", kMaxCols);
  }
  if (matrix.data() == nullptr) reject("the pointer to ", name, " is null");
  if (matrix.stride() < matrix.cols()) {
    reject("the stride of ", name, " is ", matrix.stride(), ", less than its ", matrix.cols(),
           " columns");
  }
}

Magnitudes magnitudes_of(MatrixView matrix) {
  Magnitudes found = kNoMagnitudes;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      double size = std::abs(matrix(row, col));
      if (std::isnan(size)) size = std::numeric_limits<double>::infinity();
      if (size > 0) found = merged(found, {size, size});
    }
  }
  return found;
}

void check_not_too_large(MatrixView matrix, Magnitudes found, std::string_view name) {
  if (found.largest <= kMaxValue) return;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      const double value = matrix(row, col);
      if (std::abs(value) <= kMaxValue) continue;
      const auto place = concat(" at row ", row, ", column ", col, " of ", name, " (counting from 0)");
      if (std::isnan(value)) reject("there is a NaN", place);
      if (std::isinf(value)) reject("there is an infinity", place);
      reject("the value ", value, place, " exceeds the limit of ", kMaxValue, "; rescale the data");
    }
  }
}

void check_values(MatrixView matrix, Magnitudes found, std::string_view name) {
  check_not_too_large(matrix, found, name);
  if (found.largest > 0 && found.largest < 1 / kMaxValue) {
    reject("every value in ", name, " is below ", 1 / kMaxValue,
           ", so squared distances could underflow; rescale the data");
  }
}

}  // namespace nucleate
