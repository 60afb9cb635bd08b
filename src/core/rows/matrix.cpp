#include "nucleate/matrix.hpp"

#include <array>
#include <cstring>

#include "core/buffer.hpp"
#include "core/rows/picked_rows.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"

namespace nucleate {
namespace {

template <class To, class From>
void convert_plain(MatrixView rows, To* out) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (i + 16 < rows.rows()) __builtin_prefetch(row_of<From>(rows, i + 16));
    for (const From value : std::span(row_of<From>(rows, i), rows.cols())) {
      *out++ = static_cast<To>(value);
    }
  }
}

}  // namespace

double MatrixView::read_value(std::size_t row, std::size_t col) const {
  return MatrixView(fetch_row(*this, row, kRowSlots - 1), type_, 1, cols_)(0, col);
}

Matrix::Matrix(ElementType type, std::size_t rows, std::size_t cols)
    : type_(type),
      rows_(rows),
      cols_(cols),
      floats_(large_vector(type == ElementType::float32 ? rows * cols : 0, 0.0F)),
      doubles_(large_vector(type == ElementType::float64 ? rows * cols : 0, 0.0)) {}

Matrix::Matrix(ElementType type, MatrixView source) : Matrix(type, source.rows(), source.cols()) {
  copy_rows(source, type, data());
}

void* Matrix::data() {
  return type_ == ElementType::float32 ? static_cast<void*>(floats_.data()) : doubles_.data();
}

const void* Matrix::data() const {
  return type_ == ElementType::float32 ? static_cast<const void*>(floats_.data()) : doubles_.data();
}

void copy_rows(MatrixView rows, ElementType type, void* out) {
  if (rows.rows() == 0) return;
  if (!rows.is_plain() && rows.type() == type) {
    const void* values = rows.reader()->read(rows.first_row(), rows.rows(), out);
    if (values != out) std::memcpy(out, values, rows.rows() * row_bytes_of(rows));
    return;
  }
  with_element_type(type, [&]<class To>(To) {
    for_plain_tiles(rows, [&](std::size_t first, MatrixView tile) {
      with_element_type(tile.type(), [&]<class From>(From) {
        convert_plain<To, From>(tile, static_cast<To*>(out) + first * rows.cols());
      });
    });
  });
}

void copy_rows(MatrixView rows, ElementType type, void* out, Workers& workers) {
  const std::size_t row_bytes = rows.cols() * size_of(type);
  workers.for_ranges({rows.rows(), rows.cols() + 10}, [&](Range range) {
    copy_rows(slice(rows, range.begin, range.size()), type,
              static_cast<std::byte*>(out) + range.begin * row_bytes);
  });
}

const void* read_into_slot(MatrixView rows, std::size_t row, std::size_t slot) {
  thread_local std::array<std::vector<double>, kRowSlots> slots;
  if (slots[slot].size() < rows.cols()) slots[slot].resize(rows.cols());
  return rows.reader()->read(rows.first_row() + row, 1, slots[slot].data());
}

void for_plain_tiles(MatrixView rows, const std::function<void(std::size_t, MatrixView)>& visit) {
  if (rows.is_plain()) return visit(0, rows);
  constexpr std::size_t kTileBytes = 64 << 10;
  const std::size_t step = std::min(rows_per_run(rows, kTileBytes), rows.rows());
  const Buffer<std::byte> room(step * row_bytes_of(rows));
  for (std::size_t first = 0; first < rows.rows(); first += step) {
    visit(first, plain_rows(slice(rows, first, std::min(step, rows.rows() - first)), room.data()));
  }
}

Matrix gather_rows(MatrixView matrix, std::span<const std::size_t> rows) {
  return {matrix.type(), PickedRows(matrix, rows)};
}

MatrixView plain_if_small(MatrixView rows, std::size_t max_memory, Matrix& copy, Workers& workers) {
  constexpr std::size_t kSmall = 32 << 20;
  const bool is_small = max_memory == 0 && rows.rows() * row_bytes_of(rows) <= kSmall;
  if (rows.is_plain() || !is_small || is_sparse(rows)) return rows;
  copy = Matrix(rows.type(), rows.rows(), rows.cols());
  copy_rows(rows, rows.type(), copy.data(), workers);
  return copy;
}

}  // namespace nucleate
