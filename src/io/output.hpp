// Results as .npy or .csv, by the path's ending. The caller commits the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/peers.hpp"
#include "io/table.hpp"
#include "io/whole_file.hpp"

namespace nucleate::io {

/// Rejects an output that cannot be written, or is an input or another output, before any work is
/// spent. Empty paths are passed over.
void check_outputs(const std::vector<std::string>& outputs, std::vector<std::string> inputs);

/// A CSV file has a header line only if the columns have names.
void write_matrix(WholeFile& file, const std::string& path, const Matrix& matrix,
                  const Columns& columns = {});

/// In a CSV file, these come after the rows' cells in the side columns.
void write_medoids(WholeFile& file, const std::string& path, std::span<const std::size_t> rows,
                   std::span<const SideColumn> side);

/// Likewise for labels, a shard at a time.
class LabelWriter {
 public:
  /// Only rank 0 needs a file.
  LabelWriter(WholeFile* file, const std::string& path, const Peers& peers = {})
      : file_(file), is_npy_(path.ends_with(".npy")), peers_(peers) {}

  /// Collective: the ranks' rows go in their order.
  void append(std::span<const std::int32_t> labels, std::span<const SideColumn> side);

 private:
  WholeFile* file_;
  bool is_npy_;
  Peers peers_;
  std::size_t rows_ = 0;
};

}  // namespace nucleate::io
