// A stand-in for the part of AscendCL and aclnn that the module uses, for tests. Work waits until
// its stream is synchronised, fresh memory is poisoned, an executor launches once, and shapes,
// types, alignment and the current context are checked. CMake forwards Huawei's header names to
// this one.
#pragma once

#include <cstddef>
#include <cstdint>

using aclError = int;
using aclnnStatus = std::int32_t;
using aclrtStream = void*;
using aclrtContext = void*;
struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclOpExecutor;

inline constexpr int ACL_SUCCESS = 0;
inline constexpr int ACL_ERROR_REPEAT_INITIALIZE = 100002;
enum aclDataType { ACL_FLOAT = 0, ACL_INT32 = 3, ACL_INT64 = 9 };
enum aclFormat { ACL_FORMAT_ND = 2 };
enum aclrtMemcpyKind { ACL_MEMCPY_HOST_TO_DEVICE = 1, ACL_MEMCPY_DEVICE_TO_HOST = 2 };
enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST };
enum aclrtMemAttr { ACL_HBM_MEM = 1 };

struct NpuCounts {
  std::size_t calls;  ///< That can fail.
  std::size_t operators;
  std::size_t
      operand_bytes;  ///< That they read and write, each tensor once. A gather reads what it takes.
  std::size_t bytes_up;
  std::size_t bytes_down;
  std::size_t synchronisations;
  std::size_t allocations;
  std::size_t live_objects;
  std::size_t misuses;  ///< Broken rules, also in calls whose status a destructor ignores.
};

extern "C" {

NpuCounts npu_stand_in_counts();
/// Starts the counts again, with devices of `memory` bytes. Call number `failing_call` from now
/// will fail, unless that is 0.
void npu_stand_in_reset(std::size_t bytes, std::size_t call_to_fail);

aclError aclInit(const char* config);
const char* aclGetRecentErrMsg();
const char* aclrtGetSocName();
aclError aclrtGetDeviceCount(std::uint32_t* count);
aclError aclrtCreateContext(aclrtContext* context, std::int32_t device);
aclError aclrtDestroyContext(aclrtContext context);
aclError aclrtGetCurrentContext(aclrtContext* context);
aclError aclrtSetCurrentContext(aclrtContext context);
aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtMalloc(void** allocated, std::size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* allocated);
aclError aclrtMallocHost(void** allocated, std::size_t bytes);
aclError aclrtFreeHost(void* allocated);
aclError aclrtGetMemInfo(aclrtMemAttr kind, std::size_t* free, std::size_t* total);
aclError aclrtMemcpy(void* to, std::size_t room, const void* from, std::size_t bytes,
                     aclrtMemcpyKind kind);

aclTensor* aclCreateTensor(const std::int64_t* view, std::uint64_t rank, aclDataType type,
                           const std::int64_t* strides, std::int64_t offset, aclFormat format,
                           const std::int64_t* stored, std::uint64_t stored_rank, void* data);
aclScalar* aclCreateScalar(void* value, aclDataType type);
aclIntArray* aclCreateIntArray(const std::int64_t* values, std::uint64_t size);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclnnStatus aclDestroyScalar(const aclScalar* scalar);
aclnnStatus aclDestroyIntArray(const aclIntArray* array);
aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

#define STAND_IN_OPERATOR(name, ...)                                                     \
  aclnnStatus aclnn##name##GetWorkspaceSize(__VA_ARGS__, std::uint64_t* bytes,           \
                                            aclOpExecutor** executor);                   \
  aclnnStatus aclnn##name(void* workspace, std::uint64_t bytes, aclOpExecutor* executor, \
                          aclrtStream stream)

STAND_IN_OPERATOR(Addmm, const aclTensor* bias, const aclTensor* a, const aclTensor* b,
                  const aclScalar* beta, const aclScalar* alpha, aclTensor* out,
                  std::int8_t cube_mode);
STAND_IN_OPERATOR(Topk, const aclTensor* self, std::int64_t k, std::int64_t dim, bool largest,
                  bool sorted, aclTensor* values, aclTensor* indices);
STAND_IN_OPERATOR(IndexSelect, const aclTensor* self, std::int64_t dim, const aclTensor* index,
                  aclTensor* out);
STAND_IN_OPERATOR(Add, const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                  aclTensor* out);
STAND_IN_OPERATOR(Mul, const aclTensor* self, const aclTensor* other, aclTensor* out);
STAND_IN_OPERATOR(ClampMin, const aclTensor* self, const aclScalar* least, aclTensor* out);
STAND_IN_OPERATOR(Sqrt, const aclTensor* self, aclTensor* out);
STAND_IN_OPERATOR(ReduceSum, const aclTensor* self, const aclIntArray* dims, bool keep_dims,
                  aclDataType type, aclTensor* out);
}
