// Column names that are numbers: years, wavelengths, or pandas' own 0, 1, 2.
#pragma once

#include <span>

#include "io/text/dialect.hpp"

namespace nucleate::io {

enum class NumberNames {
  no,
  maybe,  ///< They run as names would, but so might a row.
  yes,    ///< They also differ in kind from the rows below.
};

/// Judges the first of the lines, by its cells in the columns of numbers.
NumberNames has_numbers_as_names(std::span<const Line> lines, std::span<const std::size_t> columns);

}  // namespace nucleate::io
