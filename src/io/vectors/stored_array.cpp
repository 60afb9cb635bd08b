#include "io/vectors/stored_array.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"
#include "io/column_choice.hpp"
#include "io/quote.hpp"

namespace nucleate::io {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31 && fraction != 0) return std::numeric_limits<float>::quiet_NaN();
    if (exponent == 31) size = std::numeric_limits<float>::infinity();
    return bits >> 15 == 0 ? size : -size;
  }
};

struct BrainFloat {
  std::uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Returns the bytes of a row.
std::size_t check_size(const StoredArray& array, std::size_t value_bytes) {
  if (array.cols == 0 || array.cols > (array.rows == 1 ? kMaxRows : kMaxCols)) {
    reject("the array has ", array.cols, " columns; it needs from 1 to ", kMaxCols);
  }
  const std::size_t row_bytes = array.row_prefix + array.cols * value_bytes;
  if (array.data.size() / row_bytes < array.rows) {
    reject("the file is cut off: ", array.rows, " x ", array.cols, " values of ", value_bytes,
           " bytes are promised, but only ", array.data.size(), " bytes follow the header");
  }
  if (const std::size_t extra = array.data.size() - array.rows * row_bytes) {
    reject(extra, " more bytes follow the array: the file is damaged or holds several arrays");
  }
  return row_bytes;
}

template <class Stored>
Table read_values(const StoredArray& array, const Wishes& wishes) {
  // As in Python: float32 for whatever it holds exactly.
  using T = std::conditional_t<std::is_same_v<Stored, float> || sizeof(Stored) <= 2, float, double>;
  const std::size_t row_bytes = check_size(array, sizeof(Stored));
  Table table;
  if (array.rows == 0) return table;
  std::vector<std::size_t>& positions = table.columns.positions;
  if (!wishes.is_matrix) {
    positions.resize(array.cols);
    std::iota(positions.begin(), positions.end(), 0);
    positions = choose_columns(wishes, {}, array.cols, std::move(positions));
    if (positions.empty()) reject("no column is left to cluster");
  }
  table.columns.file_cols = array.cols;
  const std::size_t cols = wishes.is_matrix ? array.cols : positions.size();
  const std::size_t first = wishes.is_matrix ? 0 : positions[0];
  const bool are_adjacent = std::ranges::adjacent_find(positions, [](auto a, auto b) {
                              return b != a + 1;
                            }) == positions.end();
  const char* start = array.data.data() + array.row_prefix;
  if (std::is_same_v<Stored, T> && reinterpret_cast<std::uintptr_t>(start) % sizeof(T) == 0 &&
      !array.is_big_endian && !array.is_column_major && are_adjacent) {
    table.values = {start + first * sizeof(T), kElementType<T>, array.rows, cols,
                    row_bytes / sizeof(T)};
    return table;
  }

  const auto matrix = std::make_shared<Matrix>(kElementType<T>, array.rows, cols);
  const std::size_t row_step = array.is_column_major ? sizeof(Stored) : row_bytes;
  const std::size_t col_step = sizeof(Stored) * (array.is_column_major ? array.rows : 1);
  Workers({.n_threads = wishes.n_threads}).for_ranges({array.rows, 2 * cols}, [&](Range rows) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      T* out = mutable_row_of<T>(*matrix, row);
      for (std::size_t col = 0; col < cols; ++col) {
        std::array<char, sizeof(Stored)> raw{};
        std::memcpy(
            raw.data(),
            start + row * row_step + (are_adjacent ? first + col : positions[col]) * col_step,
            sizeof raw);
        if (array.is_big_endian) std::ranges::reverse(raw);
        out[col] = static_cast<T>(std::bit_cast<Stored>(raw));
      }
    }
  });
  table.values = *matrix;
  table.owners = {matrix};
  return table;
}

Table read_any_type(const StoredArray& array, const Wishes& wishes) {
  if (array.type == "bf2") return read_values<BrainFloat>(array, wishes);
  if (array.type == "f2") return read_values<Half>(array, wishes);
  if (array.type == "f4") return read_values<float>(array, wishes);
  if (array.type == "f8") return read_values<double>(array, wishes);
  if (array.type == "i1") return read_values<std::int8_t>(array, wishes);
  if (array.type == "i2") return read_values<std::int16_t>(array, wishes);
  if (array.type == "i4") return read_values<std::int32_t>(array, wishes);
  if (array.type == "i8") return read_values<std::int64_t>(array, wishes);
  if (array.type == "u1" || array.type == "b1") return read_values<std::uint8_t>(array, wishes);
  if (array.type == "u2") return read_values<std::uint16_t>(array, wishes);
  if (array.type == "u4") return read_values<std::uint32_t>(array, wishes);
  if (array.type == "u8") return read_values<std::uint64_t>(array, wishes);
  reject("the array's type is ", quote(array.type), "; it needs floats, integers or booleans");
}

}  // namespace

Table read_array(StoredArray array, const Wishes& wishes) {
  if (!wishes.weights.empty()) reject("there is no file ", quote(wishes.weights), " of weights");
  const bool is_transposed = wishes.is_matrix && std::exchange(array.is_column_major, false);
  if (is_transposed) std::swap(array.rows, array.cols);
  Table table = read_any_type(array, wishes);
  table.is_transposed = is_transposed;
  return table;
}

}  // namespace nucleate::io
