// The entries of sparse rows.
#pragma once

#include <optional>

#include "core/typed_rows.hpp"

namespace nucleate {

template <class T>
struct SparseRow {
  const std::int32_t* columns;
  const T* values;
  std::size_t size;
};

/// Of a view for which `is_sparse` holds.
class Entries {
 public:
  explicit Entries(MatrixView rows)
      : all_(static_cast<const SparseRows&>(*rows.reader())),
        starts_(all_.starts().subspan(rows.first_row(), rows.rows() + 1)) {}

  std::size_t count() const { return starts_.back() - starts_.front(); }
  /// All the values, as one row.
  MatrixView values() const {
    const auto* first = static_cast<const std::byte*>(all_.values());
    return {first + starts_.front() * size_of(all_.type()), all_.type(), 1, count()};
  }
  template <class T>
  SparseRow<T> row(std::size_t i) const {
    return {all_.columns().data() + starts_[i], static_cast<const T*>(all_.values()) + starts_[i],
            static_cast<std::size_t>(starts_[i + 1] - starts_[i])};
  }

 private:
  const SparseRows& all_;
  std::span<const std::int64_t> starts_;
};

/// A copy of some rows, which stay sparse if they are.
class RowCopy {
 public:
  RowCopy(MatrixView points, std::span<const std::size_t> rows, ElementType type);

  operator MatrixView() const {  // NOLINT(google-explicit-constructor)
    return sparse_ ? sparse_->view() : values_.view();
  }
  /// The rows; or, if they are sparse, all their values as one row.
  Matrix& values() { return values_; }
  std::size_t bytes() const;

 private:
  std::vector<std::int64_t> starts_;
  std::vector<std::int32_t> columns_;
  Matrix values_;
  std::optional<SparseRows> sparse_;
};

}  // namespace nucleate
