// Ways to read a file's array that a plain view cannot express.
#pragma once

#include <string>
#include <vector>

#include "io/descriptor.hpp"
#include "nucleate/rows.hpp"

namespace nucleate::io {

/// Some columns of other rows. The list rises or not, as the user wrote it.
class ChosenColumns final : public RowReader {
 public:
  ChosenColumns(MatrixView rows, std::vector<std::size_t> positions);

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  void prefetch(std::size_t row) const override;
  bool favours_runs() const override;

 private:
  MatrixView all_;
  std::vector<std::size_t> positions_;
};

/// Row-major values that are read from their file tile by tile, and so take none of the process's
/// memory.
class StreamedRows final : public RowReader {
 public:
  struct Place {
    std::string path;
    std::size_t offset;  ///< Of the first value.
    std::size_t row_step;
  };

  /// `mapped` gives the shape and the type.
  StreamedRows(const StoredRows& mapped, Storage storage, Place place);

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  bool favours_runs() const override { return true; }

 private:
  void read_bytes(std::size_t offset, std::size_t size, char* out) const;
  void read_file(std::size_t offset, std::size_t size, char* out) const;

  Storage storage_;
  Place place_;
  std::uint64_t number_;  ///< Unlike its address, never that of an earlier reader.
  Descriptor file_;
};

}  // namespace nucleate::io
