// Sorts rows along a Z-order curve over their own box. A run that shares one cell can be sorted
// again over its smaller box, so outliers and wild scales cost a pass, not the tree's quality.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/buffer.hpp"
#include "core/sorting.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cpu {

template <class T, std::size_t Cols>
struct Box {
  std::array<T, Cols> low;
  std::array<T, Cols> high;

  Box() {
    low.fill(std::numeric_limits<T>::infinity());
    high.fill(-std::numeric_limits<T>::infinity());
  }

  void cover(const T* lows, const T* highs) {
    for (std::size_t col = 0; col < Cols; ++col) {
      low[col] = std::min(low[col], lows[col]);
      high[col] = std::max(high[col], highs[col]);
    }
  }
  void cover(const Box& other) { cover(other.low.data(), other.high.data()); }
};

/// One worker's, since it keeps its scratch memory.
template <class T, std::size_t Cols>
class GridSorter {
 public:
  using Key = std::uint16_t;

  explicit GridSorter(MatrixView points) : points_(points) {}

  /// Sorts `rows`, and writes their keys: each bit halves a box. Returns false, and changes
  /// nothing, if the rows cannot be told apart.
  bool sort(std::span<std::uint32_t> rows, Key* keys, Workers& workers) {
    if (!lay_grid(box_of(rows, workers), rows.size())) return false;
    if (capacity_ < rows.size()) {
      capacity_ = rows.size();
      unsorted_ = Buffer<std::uint32_t>(capacity_);
    }
    std::uint32_t* unsorted = unsorted_.data();
    in_parallel(rows.size(), workers, [&](Range range) {
      const Grid grid = grid_;
      for (std::size_t i = range.begin; i < range.end; ++i) {
        keys[i] = grid.key_of(row_of<T>(points_, unsorted[i] = rows[i]));
      }
    });
    sort_into_buckets(
        rows.size(), cells_, [=](std::size_t i) { return keys[i]; },
        [=](std::size_t i, std::uint32_t position) { rows[position] = unsorted[i]; }, ends_,
        workers);
    for (std::size_t cell = 0, begin = 0; cell < cells_; begin = ends_[cell++]) {
      std::fill(keys + begin, keys + ends_[cell], static_cast<Key>(cell));
    }
    return true;
  }

 private:
  struct Grid {
    std::array<double, Cols> low;
    std::array<double, Cols> scale;
    std::array<const Key*, Cols> bits_of_cell;

    Key key_of(const T* row) const {
      Key key = 0;
      for (std::size_t col = 0; col < Cols; ++col) {
        key |= bits_of_cell[col][static_cast<std::ptrdiff_t>((row[col] - low[col]) * scale[col])];
      }
      return key;
    }
  };

  template <class Body>
  static void in_parallel(std::size_t rows, Workers& workers, const Body& body) {
    rows < 8192 ? body({0, rows, 0}) : workers.for_ranges({rows, 3 * Cols}, body);
  }

  Box<T, Cols> box_of(std::span<const std::uint32_t> rows, Workers& workers) {
    boxes_.assign(workers.count(), {});
    in_parallel(rows.size(), workers, [&](Range range) {
      Box<T, Cols> box;
      for (const std::uint32_t row : rows.subspan(range.begin, range.size())) {
        box.cover(row_of<T>(points_, row), row_of<T>(points_, row));
      }
      boxes_[range.worker].cover(box);
    });
    for (const auto& box : boxes_) boxes_.front().cover(box);
    return boxes_.front();
  }

  /// Gives each bit of the key, from the highest, to the longest side that is left.
  bool lay_grid(const Box<T, Cols>& box, std::size_t rows) {
    constexpr double kShortest = 1e-290;  // The scale of a shorter side could overflow.
    std::array<double, Cols> sides;
    for (std::size_t col = 0; col < Cols; ++col) {
      grid_.low[col] = box.low[col];
      sides[col] = box.high[col] - grid_.low[col];
      tables_[col].assign(1, 0);
    }
    if (std::ranges::max(sides) < kShortest) return false;
    const int bits = std::clamp(std::bit_width(rows) - 3, 2, 14);
    cells_ = std::size_t{1} << bits;
    std::array<std::size_t, 16> col_of_bit{};
    for (int bit = bits - 1; bit >= 0; --bit) {
      col_of_bit[bit] = std::ranges::max_element(sides) - sides.begin();
      sides[col_of_bit[bit]] /= 2;
    }
    for (int bit = 0; bit < bits; ++bit) {
      std::vector<Key>& table = tables_[col_of_bit[bit]];
      const std::size_t half = table.size();
      table.resize(2 * half);
      for (std::size_t cell = 0; cell < half; ++cell) table[half + cell] = table[cell] | 1U << bit;
    }
    for (std::size_t col = 0; col < Cols; ++col) {
      grid_.bits_of_cell[col] = tables_[col].data();
      grid_.scale[col] = tables_[col].size() == 1 ? 0 : (1 - 0x1p-40) / sides[col];
    }
    return true;
  }

  MatrixView points_;
  Grid grid_{};
  std::size_t cells_ = 0;
  std::array<std::vector<Key>, Cols> tables_;
  std::vector<Box<T, Cols>> boxes_;
  std::vector<std::uint32_t> ends_;
  Buffer<std::uint32_t> unsorted_;
  std::size_t capacity_ = 0;
};

}  // namespace nucleate::cpu
