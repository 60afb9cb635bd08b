// Rows in other forms than a plain matrix of float or double. Each converts to a `MatrixView`, and
// must outlive it. They are read a few rows at a time, and give the results of a plain copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nucleate/matrix.hpp"

namespace nucleate {

/// Derive from it to supply rows from anywhere. Several threads may call it at once.
class RowReader {
 public:
  /// `stored_bytes` is the size of a value where it is kept. Default caches grow with it.
  RowReader(ElementType type, std::size_t rows, std::size_t cols, std::size_t stored_bytes)
      : type_(type), rows_(rows), cols_(cols), stored_bytes_(stored_bytes) {}
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  virtual ~RowReader() = default;

  /// Returns `count` adjacent rows in `type()`: written to `room`, or wherever they already lie so.
  virtual const void* read(std::size_t first, std::size_t count, void* room) const = 0;
  /// A hint that this row is next.
  virtual void prefetch(std::size_t /*row*/) const {}
  /// Whether a row by itself costs many times its share of a run, as in column order.
  virtual bool favours_runs() const { return false; }

  virtual MatrixView view() const { return {*this, type_, rows_, cols_}; }
  operator MatrixView() const { return view(); }  // NOLINT(google-explicit-constructor)

  ElementType type() const { return type_; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t stored_bytes() const { return stored_bytes_; }

 private:
  ElementType type_;
  std::size_t rows_;
  std::size_t cols_;
  std::size_t stored_bytes_;
};

/// Up to 16 bits are read as float32, which holds them exactly; wider integers as float64.
enum class Storage {
  int8,
  uint8,
  int16,
  uint16,
  float16,
  bfloat16,
  int32,
  uint32,
  float32,
  int64,
  uint64,
  float64,
};

constexpr std::size_t size_of(Storage storage) {
  if (storage <= Storage::bfloat16) return storage <= Storage::uint8 ? 1 : 2;
  return storage <= Storage::float32 ? 4 : 8;
}

/// An array of any type and strides, in memory or mapped. It need not be aligned.
class StoredRows final : public RowReader {
 public:
  /// Bytes from one row to the next, and from one column to the next. They may be negative, or 0.
  struct Steps {
    std::ptrdiff_t row;
    std::ptrdiff_t col;
  };

  /// Adjacent rows.
  StoredRows(const void* data, Storage storage, std::size_t rows, std::size_t cols);
  StoredRows(const void* data, Storage storage, std::size_t rows, std::size_t cols, Steps steps);

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  void prefetch(std::size_t row) const override;
  bool favours_runs() const override;
  /// A plain view, if the array is a plain matrix.
  MatrixView view() const override;

 private:
  const std::byte* start_of(std::size_t row) const;
  bool has_plain_rows() const;

  const std::byte* data_;
  Storage storage_;
  Steps steps_;
};

/// Shards on the host, one after another. Those without rows are passed over.
class JoinedRows final : public RowReader {
 public:
  /// The type is the widest of the shards' and `least_type`. Rejects shards of different widths.
  explicit JoinedRows(std::span<const MatrixView> shards,
                      ElementType least_type = ElementType::float32);

  const void* read(std::size_t first, std::size_t count, void* room) const override;
  void prefetch(std::size_t row) const override;
  bool favours_runs() const override;
  MatrixView view() const override;

 private:
  std::size_t shard_of(std::size_t row) const;

  std::vector<MatrixView> shards_;
  std::vector<std::size_t> starts_{0};
};

/// Compressed sparse rows, as in SciPy. k-means, mini-batches and their queries read the non-zeros
/// alone, and measure by |c|^2 + the sum of x (x - 2c), in float64 and in the order of the columns.
class SparseRows final : public RowReader {
 public:
  /// Row i has the entries from `starts[i]` up to `starts[i + 1]`. Rejects entries out of range,
  /// and a row whose columns do not rise.
  SparseRows(std::span<const std::int64_t> starts, std::span<const std::int32_t> columns,
             const void* values, ElementType type, std::size_t cols);

  const void* read(std::size_t first, std::size_t count, void* room) const override;

  std::span<const std::int64_t> starts() const { return starts_; }
  std::span<const std::int32_t> columns() const { return columns_; }
  const void* values() const { return values_; }

 private:
  std::span<const std::int64_t> starts_;
  std::span<const std::int32_t> columns_;
  const void* values_;
};

}  // namespace nucleate
