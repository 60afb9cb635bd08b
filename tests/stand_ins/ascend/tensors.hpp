// Descriptors, and what every operator's two phases have in common.
#pragma once

#include <initializer_list>
#include <vector>

#include "machine.hpp"

/// A vector is one row.
struct aclTensor {
  aclDataType type;
  std::size_t rank;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_stride;
  std::size_t col_stride;
  void* data;

  /// A single row is broadcast.
  template <class T = float>
  T& at(std::size_t row, std::size_t col) const {
    return static_cast<T*>(data)[(rows == 1 ? 0 : row) * row_stride + col * col_stride];
  }
  std::size_t bytes() const { return rows * cols * (type == ACL_INT64 ? 8 : 4); }
  bool is(aclDataType wanted, std::size_t wanted_rows, std::size_t wanted_cols) const {
    return type == wanted && rank == 2 && rows == wanted_rows && cols == wanted_cols;
  }
  bool is(aclDataType wanted, std::size_t size) const {
    return type == wanted && rank == 1 && cols == size;
  }
};

struct aclScalar {
  float value;
};

struct aclIntArray {
  std::vector<std::int64_t> values;
};

namespace npu_stand_in {

struct Operation {
  const char* name;
  bool is_valid;
  std::vector<aclTensor> inputs;
  std::vector<aclTensor> outputs;
  std::function<void()> work;
};

int plan(Operation operation, std::uint64_t* bytes, aclOpExecutor** executor);
int launch(const char* name, void* workspace, std::uint64_t bytes, aclOpExecutor* executor,
           aclrtStream stream);

}  // namespace npu_stand_in
