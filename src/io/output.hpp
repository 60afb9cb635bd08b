// Results as .npy or .csv, by the path's ending. A file is written whole or not at all.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "nucleate/matrix.hpp"

namespace nucleate::io {

/// Rejects a path that cannot be written or that is one of `others`, before any work is spent.
void check_output(const std::string& path, std::span<const std::string> others = {});

/// A CSV file has a header line only if there are `columns`.
void write_matrix(const std::string& path, const Matrix& matrix,
                  std::span<const std::string> columns = {});

void write_labels(const std::string& path, std::span<const std::int32_t> labels,
                  const std::string& column = "cluster");

}  // namespace nucleate::io
