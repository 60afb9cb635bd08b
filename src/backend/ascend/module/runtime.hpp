// AscendCL's errors and handles, in C++'s terms.
#pragma once

#include <acl/acl.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

namespace nucleate::ascend {

[[noreturn]] inline void fail(const std::string& step) {
  const char* message = aclGetRecentErrMsg();  // Reading clears it.
  throw std::runtime_error("AscendCL could not " + step +
                           (message == nullptr ? "" : std::string(": ") + message));
}

inline void check(int status, const char* step) {
  if (status != ACL_SUCCESS) fail(std::string(step) + " (error " + std::to_string(status) + ")");
}

/// It may have been started by torch_npu. Ending it would end it for all, so that is left to the
/// program.
inline void start_runtime() {
  static std::once_flag once;
  static aclError status = ACL_SUCCESS;
  std::call_once(once, [] { status = aclInit(nullptr); });
  if (status != ACL_ERROR_REPEAT_INITIALIZE) check(status, "start");
}

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Object, auto Destroy>
using Owned = std::unique_ptr<Object, Destroyer<Destroy>>;

/// Gives the thread back the context that it had, such as torch_npu's.
class CallersContext {
 public:
  CallersContext() {
    if (aclrtGetCurrentContext(&context_) == ACL_SUCCESS) return;
    context_ = nullptr;
    aclGetRecentErrMsg();  // Having none is no error.
  }
  CallersContext(const CallersContext&) = delete;
  CallersContext& operator=(const CallersContext&) = delete;
  ~CallersContext() {
    if (context_ != nullptr) aclrtSetCurrentContext(context_);
  }

 private:
  aclrtContext context_ = nullptr;
};

using Context = Owned<void, aclrtDestroyContext>;

/// It becomes the current one. With a context of our own, no device is ever set or reset.
inline Context create_context(int npu) {
  start_runtime();
  aclrtContext context = nullptr;
  check(aclrtCreateContext(&context, npu), "create a context");
  return Context(context);
}

/// Uninitialised memory on the device. Its stream must be idle when it goes.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size) {
    if (size == 0) return;
    void* memory = nullptr;
    check(aclrtMalloc(&memory, size * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST),
          ("allocate " + std::to_string(size * sizeof(T)) + " bytes").c_str());
    memory_.reset(memory);
    size_ = size;
  }

  T* from(std::size_t index) const { return static_cast<T*>(memory_.get()) + index; }
  std::size_t size() const { return size_; }

  // These do not wait for the stream.
  void write(const T* values, std::size_t count, std::size_t first = 0) const {
    check(aclrtMemcpy(from(first), (size_ - first) * sizeof(T), values, count * sizeof(T),
                      ACL_MEMCPY_HOST_TO_DEVICE),
          "copy to the device");
  }
  void read(T* values, std::size_t count) const {
    check(aclrtMemcpy(values, count * sizeof(T), from(0), count * sizeof(T),
                      ACL_MEMCPY_DEVICE_TO_HOST),
          "copy from the device");
  }

 private:
  Owned<void, aclrtFree> memory_;
  std::size_t size_ = 0;
};

}  // namespace nucleate::ascend
