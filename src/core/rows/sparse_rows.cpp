#include "core/rows/sparse_rows.hpp"

#include <utility>

#include "core/errors.hpp"

namespace nucleate {

SparseRows::SparseRows(std::span<const std::int64_t> starts, std::span<const std::int32_t> columns,
                       const void* values, ElementType type, std::size_t cols)
    : RowReader(type, std::max<std::size_t>(starts.size(), 1) - 1, cols, size_of(type)),
      starts_(starts),
      columns_(columns),
      values_(values) {
  if (starts.empty() || starts.front() < 0 || !std::ranges::is_sorted(starts) ||
      starts.back() > std::ssize(columns)) {
    reject("the starts of the sparse rows must rise, and stay within the ", columns.size(),
           " entries");
  }
  if (values == nullptr && !columns.empty()) reject("the pointer to the values is null");
  for (std::size_t row = 0; row < rows(); ++row) {
    const auto own = columns.subspan(starts[row], starts[row + 1] - starts[row]);
    if (own.empty()) continue;
    int disorder = 0;  // Without an early exit, it vectorises.
    for (std::size_t i = 1; i < own.size(); ++i) disorder |= own[i] <= own[i - 1] ? 1 : 0;
    if (disorder != 0 || own.front() < 0 || std::cmp_greater_equal(own.back(), cols)) {
      reject("the columns of sparse row ", row, " must rise, and stay below ", cols);
    }
  }
}

const void* SparseRows::read(std::size_t first, std::size_t count, void* room) const {
  const Entries entries(view());
  with_element_type(type(), [&]<class T>(T) {
    T* out = static_cast<T*>(room);
    std::fill_n(out, count * cols(), T{0});
    for (std::size_t i = 0; i < count; ++i, out += cols()) {
      const SparseRow<T> row = entries.row<T>(first + i);
      for (std::size_t j = 0; j < row.size; ++j) out[row.columns[j]] = row.values[j];
    }
  });
  return room;
}

RowCopy::RowCopy(MatrixView points, std::span<const std::size_t> rows, ElementType type) {
  if (is_sparse(points)) {
    const Entries entries(points);
    with_element_type(points.type(), [&]<class T>(T) {
      starts_.assign(1, 0);
      for (const std::size_t row : rows) {
        starts_.push_back(starts_.back() + static_cast<std::int64_t>(entries.row<T>(row).size));
      }
      columns_.resize(starts_.back());
      values_ = Matrix(points.type(), 1, columns_.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const SparseRow<T> row = entries.row<T>(rows[i]);
        std::copy_n(row.columns, row.size, columns_.data() + starts_[i]);
        std::copy_n(row.values, row.size, mutable_row_of<T>(values_, 0) + starts_[i]);
      }
    });
  } else {
    values_ = gather_rows(points, rows);
  }
  if (type != points.type()) values_ = Matrix(type, values_);
  if (is_sparse(points)) sparse_.emplace(starts_, columns_, values_.data(), type, points.cols());
}

std::size_t RowCopy::bytes() const {
  return values_.rows() * row_bytes_of(values_) + std::span(starts_).size_bytes() +
         std::span(columns_).size_bytes();
}

}  // namespace nucleate
