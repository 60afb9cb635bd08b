// The CUDA runtime's errors and handles, in C++'s terms.
#pragma once

#include <cublasLt.h>
#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace nucleate::cuda {

inline void check(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, unless it has ruined the context.
  throw std::runtime_error(std::string("CUDA could not ") + step + ": " +
                           cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* step) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLASLt could not ") + step + ": " +
                           cublasLtGetStatusString(status));
}

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// Makes a card current while it lives. The caller's choice is its own, and comes back.
class OnCard {
 public:
  explicit OnCard(int card) : card_(card) {
    check(cudaGetDevice(&callers_), "find the current device");
    check(cudaSetDevice(card), "select the device");
  }
  OnCard(const OnCard&) = delete;
  OnCard& operator=(const OnCard&) = delete;
  ~OnCard() {
    if (callers_ != card_) cudaSetDevice(callers_);
  }

 private:
  int card_;
  int callers_ = 0;
};

}  // namespace nucleate::cuda
