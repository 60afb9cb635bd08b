// The 8-bit product, in the one form that cuBLASLt runs on every generation's tensor cores:
// column-major, the first operand transposed and the second not, sums in 32 bits.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/cuda/module/runtime.hpp"

namespace nucleate::cuda {

class Product {
 public:
  Product() {
    cublasLtMatmulDesc_t operation = nullptr;
    check(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32I, CUDA_R_32I),
          "describe a product");
    operation_.reset(operation);
    const cublasOperation_t transposed = CUBLAS_OP_T;
    check(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                         sizeof transposed),
          "describe a product");
  }

  /// As `Queue::multiply`.
  void run(cublasLtHandle_t handle, const std::int8_t* targets, std::size_t target_count,
           const std::int8_t* rows, std::size_t row_count, std::size_t depth, std::int32_t* out,
           cudaStream_t stream) const {
    for (std::size_t first = 0; first < row_count; first += kMostRows) {
      run_piece(handle, targets, target_count, rows + first * depth,
                std::min(kMostRows, row_count - first), depth, out + first * target_count, stream);
    }
  }

 private:
  using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

  /// Some releases of cuBLASLt are reported to refuse 8-bit products of over 65,536 columns.
  static constexpr std::size_t kMostRows = 32768;

  /// cuBLASLt picks the algorithm, and takes operands to be aligned to 256 bytes when it does; so
  /// it is told how they really are.
  void run_piece(cublasLtHandle_t handle, const std::int8_t* targets, std::size_t target_count,
                 const std::int8_t* rows, std::size_t row_count, std::size_t depth,
                 std::int32_t* out, cudaStream_t stream) const {
    const Layout a = layout(CUDA_R_8I, depth, target_count);
    const Layout b = layout(CUDA_R_8I, depth, row_count);
    const Layout d = layout(CUDA_R_32I, target_count, row_count);
    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference), "describe a product");
    const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owner(preference);
    const auto tell_alignment = [&](cublasLtMatmulPreferenceAttributes_t which,
                                    const void* operand) {
      const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(operand) | 256U;
      const auto bytes = static_cast<std::uint32_t>(address & (~address + 1));
      check(cublasLtMatmulPreferenceSetAttribute(preference, which, &bytes, sizeof bytes),
            "describe a product");
    };
    tell_alignment(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, targets);
    tell_alignment(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, rows);
    tell_alignment(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, out);
    tell_alignment(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, out);
    cublasLtMatmulHeuristicResult_t choice{};
    int choices = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle, operation_.get(), a.get(), b.get(), d.get(),
                                         d.get(), preference, 1, &choice, &choices),
          "find an 8-bit product");
    if (choices == 0) check(CUBLAS_STATUS_NOT_SUPPORTED, "find an 8-bit product");
    const std::int32_t one = 1;
    const std::int32_t zero = 0;
    check(cublasLtMatmul(handle, operation_.get(), &one, targets, a.get(), rows, b.get(), &zero,
                         out, d.get(), out, d.get(), &choice.algo, nullptr, 0, stream),
          "multiply");
  }

  static Layout layout(cudaDataType type, std::size_t rows, std::size_t cols) {
    cublasLtMatrixLayout_t layout = nullptr;
    check(cublasLtMatrixLayoutCreate(&layout, type, rows, cols, static_cast<std::int64_t>(rows)),
          "describe a matrix");
    return Layout(layout);
  }

  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
};

}  // namespace nucleate::cuda
