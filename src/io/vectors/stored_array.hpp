// An array of numbers as some file stores it. Each format only has to say where and how.
#pragma once

#include <cstring>
#include <string_view>

#include "io/file_bytes.hpp"
#include "io/table.hpp"

namespace nucleate::io {

struct StoredArray {
  std::string_view type;  ///< As NumPy has it, such as "f4"; or "bf2" for bfloat16.
  std::size_t rows;
  std::size_t cols;
  std::string_view data;  ///< Exactly the array, or it is refused.
  bool is_big_endian = false;
  bool is_column_major = false;
  std::size_t row_prefix = 0;  ///< Bytes before each row.
};

struct ArrayFile {
  const FileBytes* bytes = nullptr;
  std::string streamed_path = {};     ///< If the rows are to be streamed.
  std::optional<RowRange> rows = {};  ///< If not all are wanted.
};

/// The values stay where they are, unless they are big-endian or are distances. An array may have
/// no rows.
Table read_array(StoredArray array, const Wishes& wishes, const ArrayFile& file = {});

/// Rejects a row whose prefix is not the number of columns.
void check_prefix(const StoredArray& array, std::size_t row, std::size_t row_bytes);

template <class T>
T read_little_endian(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace nucleate::io
