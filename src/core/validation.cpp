#include "core/validation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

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
  // On the bits, which are ordered as the sizes are, with NaN above infinity.
  std::uint64_t below_smallest = ~std::uint64_t{0};
  std::uint64_t largest = 0;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      const auto bits = std::bit_cast<std::uint64_t>(std::abs(matrix(row, col)));
      below_smallest = std::min(below_smallest, bits - 1);  // Zero wraps round, and so is ignored.
      largest = std::max(largest, bits);
    }
  }
  if (largest == 0) return kNoMagnitudes;
  const auto infinity = std::bit_cast<std::uint64_t>(kNoMagnitudes.smallest);
  return {std::bit_cast<double>(below_smallest + 1),
          std::bit_cast<double>(std::min(largest, infinity))};
}

void check_not_too_large(MatrixView matrix, Magnitudes found, std::string_view name) {
  if (found.largest <= kMaxValue) return;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      const double value = matrix(row, col);
      if (std::abs(value) <= kMaxValue) continue;
      const auto place =
          concat(" at row ", row, ", column ", col, " of ", name, " (counting from 0)");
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
