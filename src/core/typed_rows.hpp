// The bridge from the public, type-erased matrices to code that is a template on the element type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "nucleate/matrix.hpp"

namespace nucleate {

template <class T>
inline constexpr ElementType kElementType =
    std::is_same_v<T, float> ? ElementType::float32 : ElementType::float64;

/// Calls `body` with a float or a double, whose type it should use.
template <class Body>
decltype(auto) with_element_type(ElementType type, Body&& body) {
  if (type == ElementType::float32) return body(float{});
  return body(double{});
}

template <class T>
const T* row_of(MatrixView matrix, std::size_t row) {
  return static_cast<const T*>(matrix.data()) + row * matrix.stride();
}

template <class T>
T* mutable_row_of(Matrix& matrix, std::size_t row) {
  return static_cast<T*>(matrix.data()) + row * matrix.cols();
}

/// Copies one row of any element type to `out`.
template <class T>
void convert_row(MatrixView matrix, std::size_t row, T* out) {
  with_element_type(matrix.type(), [&]<class Stored>(Stored) {
    const auto* values = row_of<Stored>(matrix, row);
    std::transform(values, values + matrix.cols(), out, [](Stored x) { return static_cast<T>(x); });
  });
}

inline MatrixView slice(MatrixView rows, std::size_t first, std::size_t count) {
  const auto* data = static_cast<const std::byte*>(rows.data());
  const MatrixView part(data + first * rows.stride() * size_of(rows.type()), rows.type(), count,
                        rows.cols(), rows.stride());
  return rows.gpu() ? part.on_gpu(*rows.gpu()) : part;
}

Matrix gather_rows(MatrixView matrix, std::span<const std::size_t> rows);

}  // namespace nucleate
