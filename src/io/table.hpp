#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nucleate/matrix.hpp"

namespace nucleate::io {

enum class Order {
  rows,  ///< Always row by row, which may take a copy.
  any,   ///< As the file has it.
};

/// The numbers in a file.
struct Table {
  MatrixView values;
  std::shared_ptr<const void> owner;  ///< Keeps the values alive.
  std::vector<std::string> columns;   ///< Empty if the file does not name them.
  std::vector<std::string> notices;   ///< What the user should know about how it was read.
  bool is_transposed = false;         ///< Whether the rows of `values` are the file's columns.
};

/// Reads .npy or plain numeric text, whichever the contents are. Messages start with the path.
Table read_table(const std::string& path, Order order = Order::rows);

}  // namespace nucleate::io
