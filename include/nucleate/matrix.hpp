// Row-major matrices of float or double: a view for input and an owner for results.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace nucleate {

enum class ElementType { float32, float64 };

constexpr std::size_t size_of(ElementType type) {
  return type == ElementType::float32 ? sizeof(float) : sizeof(double);
}

class RowReader;

/// Rows that the caller owns and keeps alive. `stride` counts the elements from one row to the
/// next; 0 means that rows are adjacent. rows.hpp has other types, layouts and sparse rows.
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(const void* data, ElementType type, std::size_t rows, std::size_t cols,
             std::size_t stride = 0)
      : data_(data), type_(type), rows_(rows), cols_(cols), stride_(stride == 0 ? cols : stride) {}
  MatrixView(const float* data, std::size_t rows, std::size_t cols, std::size_t stride = 0)
      : MatrixView(data, ElementType::float32, rows, cols, stride) {}
  MatrixView(const double* data, std::size_t rows, std::size_t cols, std::size_t stride = 0)
      : MatrixView(data, ElementType::float64, rows, cols, stride) {}
  MatrixView(const RowReader& reader, ElementType type, std::size_t rows, std::size_t cols,
             std::size_t first_row = 0)
      : type_(type),
        rows_(rows),
        cols_(cols),
        stride_(cols),
        reader_(&reader),
        first_row_(first_row) {}

  /// The same rows, declared to be in the memory of that CUDA device. Work on them must be
  /// finished, or be in the legacy default stream. Only the points of a call may be there.
  MatrixView on_gpu(int index) const {
    MatrixView view = *this;
    view.gpu_ = index;
    return view;
  }

  const void* data() const { return data_; }
  ElementType type() const { return type_; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t stride() const { return stride_; }
  std::optional<int> gpu() const { return gpu_ == kHost ? std::nullopt : std::optional(gpu_); }
  /// Otherwise it has no `data`, and shows the reader's rows from `first_row` on.
  bool is_plain() const { return reader_ == nullptr; }
  const RowReader* reader() const { return reader_; }
  std::size_t first_row() const { return first_row_; }

  /// One value on the host, widened without loss. Unless it is plain, that reads the whole row.
  double operator()(std::size_t row, std::size_t col) const {
    if (!is_plain()) return read_value(row, col);
    const std::size_t index = row * stride_ + col;
    return type_ == ElementType::float32 ? static_cast<const float*>(data_)[index]
                                         : static_cast<const double*>(data_)[index];
  }

 private:
  static constexpr int kHost = std::numeric_limits<int>::min();

  double read_value(std::size_t row, std::size_t col) const;

  const void* data_ = nullptr;
  ElementType type_ = ElementType::float64;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  int gpu_ = kHost;
  const RowReader* reader_ = nullptr;
  std::size_t first_row_ = 0;
};

/// Owns adjacent rows, and converts to a view of them.
class Matrix {
 public:
  Matrix() = default;
  /// Filled with zeros.
  Matrix(ElementType type, std::size_t rows, std::size_t cols);
  /// A copy of `source`, rounded to `type`.
  Matrix(ElementType type, MatrixView source);

  void* data();
  const void* data() const;
  ElementType type() const { return type_; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }

  /// All values, row by row. The span of the other element type is empty.
  std::span<const float> floats() const { return floats_; }
  std::span<const double> doubles() const { return doubles_; }

  double operator()(std::size_t row, std::size_t col) const { return view()(row, col); }
  MatrixView view() const { return {data(), type_, rows_, cols_}; }
  operator MatrixView() const { return view(); }  // NOLINT(google-explicit-constructor)
  bool operator==(const Matrix&) const = default;

 private:
  ElementType type_ = ElementType::float64;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

}  // namespace nucleate
