// Results as .npy or .csv, by the path's ending. A file is written whole or not at all.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/table.hpp"

namespace nucleate::io {

/// Rejects an output that cannot be written, or is an input or another output, before any work is
/// spent. Empty paths are passed over.
void check_outputs(const std::vector<std::string>& outputs, std::vector<std::string> inputs);

/// A CSV file has a header line only if the columns have names.
void write_matrix(const std::string& path, const Matrix& matrix, const Columns& columns = {});

// In a CSV file, these come after the rows' cells in the side columns.
void write_labels(const std::string& path, std::span<const std::int32_t> labels,
                  std::span<const SideColumn> side);
void write_medoids(const std::string& path, std::span<const std::size_t> rows,
                   std::span<const SideColumn> side);

}  // namespace nucleate::io
