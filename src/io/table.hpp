#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nucleate/matrix.hpp"
#include "nucleate/model.hpp"

namespace nucleate::io {

/// A column that is not clustered, and goes with the rows to the labels file.
struct SideColumn {
  std::string name;
  std::size_t position;
  std::string_view kind;                ///< "id", "date", "text" or "empty".
  std::vector<std::string_view> cells;  ///< As the file has them, for `text_of`. None if empty.
};

struct Table {
  MatrixView values;  ///< A blank is NaN, and a category is its number.
  Columns columns;
  std::vector<SideColumn> side;
  std::vector<double> weights;                      ///< If a column holds them.
  std::vector<std::shared_ptr<const void>> owners;  ///< They keep the values and the cells alive.
  std::vector<std::string> notices;  ///< What the user should know about how it was read.
  bool has_blanks = false;
  bool is_transposed = false;  ///< Whether the rows of `values` are the file's columns.
};

struct RowRange {
  std::size_t begin;
  std::size_t end;
};

/// Which columns to read. A list's entries are names, or else positions from 0.
struct Wishes {
  std::vector<std::string> columns;  ///< None means all that hold measurements.
  std::vector<std::string> ignored;
  std::vector<std::string> categorical;
  std::string weights;
  std::string tensor;
  std::optional<bool> has_header;
  char decimal_mark = 0;             ///< 0 leaves it to the numbers.
  bool takes_text = false;           ///< As categories.
  bool keeps_empty_columns = false;  ///< Named ones, which another shard may fill.
  /// For distances: only the first column may be kept aside, and either memory order will do.
  bool is_matrix = false;
  /// The columns of a model or of the first shard, in place of the lists.
  const Columns* like = nullptr;
  bool streams = false;  ///< Whether arrays are read from their files tile by tile, and not mapped.
  std::size_t n_threads = 0;
};

}  // namespace nucleate::io
