#pragma once

#include "core/typed_rows.hpp"

namespace nucleate {

/// Some of the points, read where they are. The list must outlive it.
class PickedRows final : public RowReader {
 public:
  PickedRows(MatrixView points, std::span<const std::size_t> rows)
      : RowReader(points.type(), rows.size(), points.cols(), stored_bytes_of(points)),
        points_(points),
        picked_(rows) {}

  const void* read(std::size_t first, std::size_t count, void* room) const override {
    with_element_type(type(), [&]<class T>(T) {
      for (std::size_t i = 0; i < count; ++i) {
        if (i + kAhead < count) prefetch(first + i + kAhead);
        convert_row(points_, picked_[first + i], static_cast<T*>(room) + i * cols());
      }
    });
    return room;
  }
  void prefetch(std::size_t row) const override { prefetch_row(points_, picked_[row]); }

 private:
  static constexpr std::size_t kAhead = 4;

  MatrixView points_;
  std::span<const std::size_t> picked_;
};

}  // namespace nucleate
