#include "cublasLt.h"
#include "machine.hpp"

using namespace stand_in;

struct BlasHandle {};
struct BlasOperation {
  cudaDataType scale;
  cublasOperation_t first = CUBLAS_OP_N;
};
struct BlasLayout {
  cudaDataType type;
  std::size_t rows;
  std::size_t cols;
  std::size_t leading;

  std::size_t bytes() const { return ((cols - 1) * leading + rows) * (type == CUDA_R_8I ? 1 : 4); }
};
struct BlasPreference {
  cublasLtMatmulAlgo_t algorithm{{256, 256, 256, 256}};
};

namespace {

template <class Object>
cublasStatus_t create(Object** handle, Object object) {
  const Call call;
  if (call.fails()) return CUBLAS_STATUS_EXECUTION_FAILED;
  *handle = new Object(object);
  ++counts.live_objects;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Object>
cublasStatus_t destroy(Object* object) {
  const Call call(false);
  delete object;
  --counts.live_objects;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Value>
cublasStatus_t set(Value& attribute, const void* value, std::size_t bytes) {
  if (bytes != sizeof(Value)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&attribute, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

/// The manual asks for multiples of 4, and for 16 bytes to be quick. This insists on the latter.
bool is_supported(const BlasOperation& operation, const BlasLayout& a, const BlasLayout& b,
                  const BlasLayout& d) {
  const bool has_types = a.type == CUDA_R_8I && b.type == CUDA_R_8I && d.type == CUDA_R_32I &&
                         operation.scale == CUDA_R_32I;
  const bool has_shapes =
      operation.first == CUBLAS_OP_T && a.rows == b.rows && d.rows == a.cols && d.cols == b.cols;
  return has_types && has_shapes && b.cols <= 65536 &&
         (a.rows | a.cols | b.cols | a.leading | b.leading | d.leading) % 16 == 0;
}

}  // namespace

const char* cublasLtGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? "injected failure" : "not supported";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  static BlasHandle only;
  *handle = &only;
  return Call().fails() ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation,
                                        cublasComputeType_t /*compute*/, cudaDataType scale) {
  return create(operation, {scale});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  return destroy(operation);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t /*which*/,
                                              const void* value, std::size_t bytes) {
  return set(operation->first, value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t cols,
                                          std::int64_t leading) {
  if (rows == 0 || cols == 0 || leading < static_cast<std::int64_t>(rows))
    return CUBLAS_STATUS_INVALID_VALUE;
  return create(layout, {type, rows, cols, static_cast<std::size_t>(leading)});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy(layout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, {});
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t which,
                                                    const void* value, std::size_t bytes) {
  return set(preference->algorithm.alignments[which], value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int /*wanted*/, cublasLtMatmulHeuristicResult_t* results,
    int* found) {
  if (Call().fails()) return CUBLAS_STATUS_EXECUTION_FAILED;
  *found = is_supported(*operation, *a, *b, *d) ? 1 : 0;
  results->algo = preference->algorithm;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a_values, cublasLtMatrixLayout_t a,
                              const void* b_values, cublasLtMatrixLayout_t b, const void* beta,
                              const void* c_values, cublasLtMatrixLayout_t c, void* d_values,
                              cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* algorithm,
                              void* /*workspace*/, std::size_t /*workspace_bytes*/,
                              cudaStream_t stream) {
  const Call call;
  if (call.fails()) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (!is_supported(*operation, *a, *b, *d) || *static_cast<const std::int32_t*>(alpha) != 1 ||
      *static_cast<const std::int32_t*>(beta) != 0) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  const std::pair<const void*, const BlasLayout*> operands[] = {
      {a_values, a}, {b_values, b}, {c_values, c}, {d_values, d}};
  for (std::size_t i = 0; i < 4; ++i) {
    const auto address = reinterpret_cast<std::uintptr_t>(operands[i].first);
    if (address % 16 != 0 || address % algorithm->alignments[i] != 0 ||
        !is_on_card(operands[i].first, operands[i].second->bytes())) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
  }
  counts.multiplications += d->rows * d->cols * a->rows;
  enqueue(stream, [=, a = *a, b = *b, d = *d] {
    for (std::size_t at = 0; at < d.rows * d.cols; ++at) {
      const auto* x = static_cast<const std::int8_t*>(a_values) + at % d.rows * a.leading;
      const auto* y = static_cast<const std::int8_t*>(b_values) + at / d.rows * b.leading;
      std::int32_t sum = 0;
      for (std::size_t i = 0; i < a.rows; ++i) sum += x[i] * y[i];
      static_cast<std::int32_t*>(d_values)[at / d.rows * d.leading + at % d.rows] = sum;
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}
