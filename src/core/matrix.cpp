#include "nucleate/matrix.hpp"

#include "core/typed_rows.hpp"

namespace nucleate {

Matrix::Matrix(ElementType type, std::size_t rows, std::size_t cols)
    : type_(type),
      rows_(rows),
      cols_(cols),
      floats_(type == ElementType::float32 ? rows * cols : 0),
      doubles_(type == ElementType::float64 ? rows * cols : 0) {}

Matrix::Matrix(ElementType type, MatrixView source) : Matrix(type, source.rows(), source.cols()) {
  with_element_type(type, [&]<class T>(T) {
    with_element_type(source.type(), [&]<class Stored>(Stored) {
      T* out = mutable_row_of<T>(*this, 0);
      for (std::size_t i = 0; i < source.rows(); ++i) {
        if (i + 16 < source.rows()) __builtin_prefetch(row_of<Stored>(source, i + 16));
        for (const Stored value : std::span(row_of<Stored>(source, i), source.cols())) {
          *out++ = static_cast<T>(value);
        }
      }
    });
  });
}

void* Matrix::data() {
  return type_ == ElementType::float32 ? static_cast<void*>(floats_.data()) : doubles_.data();
}

const void* Matrix::data() const {
  return type_ == ElementType::float32 ? static_cast<const void*>(floats_.data()) : doubles_.data();
}

Matrix gather_rows(MatrixView matrix, std::span<const std::size_t> rows) {
  Matrix gathered(matrix.type(), rows.size(), matrix.cols());
  with_element_type(matrix.type(), [&]<class T>(T) {
    T* out = mutable_row_of<T>(gathered, 0);
    for (const std::size_t row : rows) {
      for (const T value : std::span(row_of<T>(matrix, row), matrix.cols())) *out++ = value;
    }
  });
  return gathered;
}

}  // namespace nucleate
