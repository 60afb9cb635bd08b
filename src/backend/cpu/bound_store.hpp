#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/cpu/drift.hpp"

namespace nucleate::cpu {

/// Every row's bounds, over one run of passes.
template <class T>
class BoundStore {
 public:
  explicit BoundStore(RowStore<T>& store);

  /// Readies the bounds for a pass after the first. With `regroup`, they will hold for any grouping
  /// of the centres; `order` is the one that they were written under.
  void advance(const T* from, const T* to, std::span<const std::size_t> moved,
               std::span<const std::int32_t> order, std::span<const std::int32_t> labels,
               bool regroup);

  /// For a method that does not keep the groups' bounds up to date.
  void drop_groups() { groups_ = {}; }
  bool has_groups() const { return !groups_.empty(); }

  /// For a block that starts at this row.
  Bounds from_row(std::size_t row) const;

 private:
  RowStore<T>& store_;
  Drift<T> drift_;
  Buffer<std::uint32_t> margins_;
  Buffer<RowBound> own_;
  Buffer<std::uint32_t> groups_;
  bool valid_ = false;
};

}  // namespace nucleate::cpu
