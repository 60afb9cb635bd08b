// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/vectors/stored_array.hpp"

namespace nucleate::io {

bool is_npy(std::string_view bytes);

/// Takes one or two dimensions.
StoredArray parse_npy(std::string_view bytes);

/// What precedes row-major values of a native type such as "f4" or "i4".
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

}  // namespace nucleate::io
