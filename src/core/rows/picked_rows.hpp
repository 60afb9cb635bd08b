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
    for (std::size_t i = 0; i < count; ++i) {
      if (i + 2 < count) prefetch(first + i + 2);
      copy_rows(slice(points_, picked_[first + i], 1), type(),
                static_cast<std::byte*>(room) + i * row_bytes_of(points_));
    }
    return room;
  }
  void prefetch(std::size_t row) const override { prefetch_row(points_, picked_[row]); }

 private:
  MatrixView points_;
  std::span<const std::size_t> picked_;
};

}  // namespace nucleate
