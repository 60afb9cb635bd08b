// Reads a table's body on all threads, straight into one matrix.
#pragma once

#include "core/buffer.hpp"
#include "io/file_bytes.hpp"
#include "io/text/roles.hpp"

namespace nucleate::io {

struct Cells {
  std::size_t rows = 0;
  Buffer<double> values;     ///< [row][place]. Those of categories are left to fill.
  std::vector<Fields> kept;  ///< [column][row], for the roles that keep them.
  bool has_blanks = false;
  std::vector<std::string> notices;
};

/// Of several bad cells, it names the first.
Cells read_cells(const FileBytes& file, const Layout& layout, const Roles& roles,
                 std::size_t n_threads);

}  // namespace nucleate::io
