// Tensors, and a stream that runs aclnn's two-phase operators.
#pragma once

#include <aclnn/acl_meta.h>

#include <cstdint>
#include <type_traits>

#include "backend/ascend/module/runtime.hpp"

namespace nucleate::ascend {

template <class Object, auto Destroy>
class Descriptor {
 public:
  explicit Descriptor(Object* created) : object_(created) {
    if (created == nullptr) fail("describe an operand");
  }
  operator Object*() const { return object_.get(); }  // NOLINT(google-explicit-constructor)

 private:
  Owned<Object, Destroy> object_;
};

using Tensor = Descriptor<aclTensor, aclDestroyTensor>;
using Scalar = Descriptor<aclScalar, aclDestroyScalar>;
using IntArray = Descriptor<aclIntArray, aclDestroyIntArray>;

template <class T>
inline constexpr aclDataType kDataType = std::is_same_v<T, float> ? ACL_FLOAT
                                         : sizeof(T) == 4         ? ACL_INT32
                                                                  : ACL_INT64;

template <class T>
Tensor vector(T* values, std::size_t size) {
  const auto length = static_cast<std::int64_t>(size);
  const std::int64_t stride = 1;
  return Tensor(
      aclCreateTensor(&length, 1, kDataType<T>, &stride, 0, ACL_FORMAT_ND, &length, 1, values));
}

/// `transposed` gives the one strided view that a product reads without copying it.
template <class T>
Tensor matrix(T* values, std::size_t rows, std::size_t cols, bool transposed = false) {
  const std::int64_t stored[] = {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(cols)};
  const std::int64_t view[] = {stored[transposed ? 1 : 0], stored[transposed ? 0 : 1]};
  const std::int64_t strides[] = {transposed ? 1 : stored[1], transposed ? stored[1] : 1};
  return Tensor(
      aclCreateTensor(view, 2, kDataType<T>, strides, 0, ACL_FORMAT_ND, stored, 2, values));
}

inline Scalar scalar(float value) { return Scalar(aclCreateScalar(&value, ACL_FLOAT)); }

class Stream {
 public:
  Stream() {
    aclrtStream stream = nullptr;
    check(aclrtCreateStream(&stream), "create a stream");
    stream_.reset(stream);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { aclrtSynchronizeStream(stream_.get()); }

  void finish() const { check(aclrtSynchronizeStream(stream_.get()), "finish its work"); }

  /// Plans an operator and queues it. The descriptors may go once this returns.
  template <class Plan, class Launch, class... Arguments>
  void run(const char* step, Plan plan, Launch launch, const Arguments&... arguments) {
    std::uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    check(plan(arguments..., &bytes, &executor), step);
    try {
      reserve(bytes);
    } catch (...) {
      // Only a launch frees an executor, unless it is marked to be kept.
      if (aclSetAclOpExecutorRepeatable(executor) == ACL_SUCCESS) aclDestroyAclOpExecutor(executor);
      throw;
    }
    check(launch(bytes == 0 ? nullptr : workspace_.from(0), bytes, executor, stream_.get()), step);
  }

 private:
  void reserve(std::size_t bytes) {
    if (bytes <= workspace_.size()) return;
    finish();
    workspace_ = {};
    workspace_ = Array<std::byte>(bytes);
  }

  Array<std::byte> workspace_;
  Owned<void, aclrtDestroyStream> stream_;
};

}  // namespace nucleate::ascend
