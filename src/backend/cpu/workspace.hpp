#pragma once

#include <cstddef>

#include "backend/cpu/kernels/kernels.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

/// What decides the size of a worker's memory.
struct WorkspaceShape {
  std::size_t block_rows;  ///< The most rows in one call of a kernel.
  std::size_t max_visits;
  std::size_t max_slots;
  std::size_t panels;  ///< The most that a row is scored against.
  std::size_t cols;
  std::size_t code_bytes;        ///< Of a row; 0 if codes are not used.
  std::size_t transposed_bytes;  ///< 0 if no method puts rows across lanes.
  std::size_t converted_bytes;   ///< Of a row; 0 if rows are read in place.

  std::size_t bytes() const;
};

/// One worker's memory, in one allocation.
class Workspace {
 public:
  Workspace() = default;
  explicit Workspace(const WorkspaceShape& shape);

  bool empty() const { return memory_.empty(); }
  const Scratch& scratch() const { return scratch_; }
  /// One for each row of a block.
  double* distances() const { return distances_; }
  /// A block's rows in the working type.
  void* converted() const { return converted_; }

 private:
  friend struct WorkspaceShape;
  /// Calls `place(pointer, count)` for each array.
  template <class Place>
  void lay_out(const WorkspaceShape& shape, Place place);

  Buffer<std::byte> memory_;
  Scratch scratch_{};
  double* distances_ = nullptr;
  std::byte* converted_ = nullptr;
};

}  // namespace nucleate::cpu
