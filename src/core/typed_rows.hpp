// The bridge from the public, type-erased matrices to code that is a template on the element type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>

#include "core/buffer.hpp"
#include "nucleate/rows.hpp"

namespace nucleate {

class Workers;

template <class T>
inline constexpr ElementType kElementType =
    std::is_same_v<T, float> ? ElementType::float32 : ElementType::float64;

/// Calls `body` with a float or a double, whose type it should use.
template <class Body>
decltype(auto) with_element_type(ElementType type, Body&& body) {
  if (type == ElementType::float32) return body(float{});
  return body(double{});
}

inline std::size_t row_bytes_of(MatrixView rows) { return rows.cols() * size_of(rows.type()); }

/// Of one value, where the user keeps it.
inline std::size_t stored_bytes_of(MatrixView rows) {
  return rows.is_plain() ? size_of(rows.type()) : rows.reader()->stored_bytes();
}

inline bool favours_runs(MatrixView rows) {
  return !rows.is_plain() && rows.reader()->favours_runs();
}

inline bool is_sparse(MatrixView rows) {
  return dynamic_cast<const SparseRows*>(rows.reader()) != nullptr;
}

// For plain matrices only, such as centres.

template <class T>
const T* row_of(MatrixView matrix, std::size_t row) {
  return static_cast<const T*>(matrix.data()) + row * matrix.stride();
}

template <class T>
T* mutable_row_of(Matrix& matrix, std::size_t row) {
  return static_cast<T*>(matrix.data()) + row * matrix.cols();
}

// For any rows on the host.

/// Each thread has this many spare rows. The last is for `MatrixView::operator()`.
inline constexpr std::size_t kRowSlots = 3;
const void* read_into_slot(MatrixView rows, std::size_t row, std::size_t slot);

/// One row, in the view's type. It is valid until this thread fetches into the same slot again.
template <class T = void>
const T* fetch_row(MatrixView rows, std::size_t row, std::size_t slot = 0) {
  if (!rows.is_plain()) return static_cast<const T*>(read_into_slot(rows, row, slot));
  const void* start =
      static_cast<const std::byte*>(rows.data()) + row * rows.stride() * size_of(rows.type());
  return static_cast<const T*>(start);
}

inline void prefetch_row(MatrixView rows, std::size_t row) {
  if (!rows.is_plain()) return rows.reader()->prefetch(rows.first_row() + row);
  prefetch_start(fetch_row(rows, row), row_bytes_of(rows));
}

inline MatrixView slice(MatrixView rows, std::size_t first, std::size_t count) {
  if (!rows.is_plain()) {
    return {*rows.reader(), rows.type(), count, rows.cols(), rows.first_row() + first};
  }
  const MatrixView part(fetch_row(rows, first), rows.type(), count, rows.cols(), rows.stride());
  if (const std::optional<int> gpu = rows.gpu()) return part.on_gpu(*gpu);
  return part;
}

/// The same rows as a plain view: where they are, or else in `room`.
inline MatrixView plain_rows(MatrixView rows, void* room) {
  if (rows.is_plain()) return rows;
  return {rows.reader()->read(rows.first_row(), rows.rows(), room), rows.type(), rows.rows(),
          rows.cols()};
}

/// Writes adjacent rows of that type.
void copy_rows(MatrixView rows, ElementType type, void* out);
void copy_rows(MatrixView rows, ElementType type, void* out, Workers& workers);

template <class T>
void convert_row(MatrixView matrix, std::size_t row, T* out) {
  if (!matrix.is_plain()) return copy_rows(slice(matrix, row, 1), kElementType<T>, out);
  with_element_type(matrix.type(), [&]<class Stored>(Stored) {
    const auto* values = row_of<Stored>(matrix, row);
    std::transform(values, values + matrix.cols(), out, [](Stored x) { return static_cast<T>(x); });
  });
}

/// How many rows to read at a time, for about `bytes` that stay in a cache.
inline std::size_t rows_per_run(MatrixView rows, std::size_t bytes) {
  const std::size_t each = row_bytes_of(rows);
  return std::max(bytes / each + 1,
                  favours_runs(rows) ? std::min<std::size_t>(64, (512 << 10) / each) : 0);
}

/// Calls `visit` with each run of rows in turn: its first row's number, and a plain view of it.
void for_plain_tiles(MatrixView rows, const std::function<void(std::size_t, MatrixView)>& visit);

/// Calls `visit(row, col, value)` for every value, row by row.
template <class Visit>
void for_each_value(MatrixView rows, const Visit& visit) {
  for_plain_tiles(rows, [&](std::size_t first, MatrixView tile) {
    for (std::size_t row = 0; row < tile.rows(); ++row) {
      for (std::size_t col = 0; col < tile.cols(); ++col) visit(first + row, col, tile(row, col));
    }
  });
}

Matrix gather_rows(MatrixView matrix, std::span<const std::size_t> rows);

/// A fit reads its rows many times, so a few that are not plain are worth a `copy`.
MatrixView plain_if_small(MatrixView rows, std::size_t max_memory, Matrix& copy, Workers& workers);

}  // namespace nucleate
