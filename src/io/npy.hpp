// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/table.hpp"

namespace nucleate::io {

bool is_npy(std::string_view bytes);

/// Takes one or two dimensions of any real type, in either order. Native floats and doubles in row
/// order are used in place, and then the table has no owner.
Table parse_npy(std::string_view bytes, Order order = Order::rows);

/// What precedes row-major values of a native type such as "f4" or "i4".
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

}  // namespace nucleate::io
