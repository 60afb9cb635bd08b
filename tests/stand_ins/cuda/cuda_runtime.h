// A stand-in for the part of the CUDA runtime that the module uses, for tests on machines with no
// GPU. It is stricter than the real one: work waits until it is synchronised, fresh memory is
// poisoned, the host cannot touch the card's memory nor a kernel the host's, and a warp's lanes
// really take turns.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are NVIDIA's.
#define __device__
#define __global__
#define __launch_bounds__(threads)

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInvalidDevice,
  cudaErrorUnknown
};
enum cudaMemcpyKind { cudaMemcpyDefault };
inline constexpr unsigned cudaHostAllocPortable = 1;

struct Stream;
using cudaStream_t = Stream*;

struct dim3 {
  explicit dim3(unsigned size = 1) : x(size) {}
  unsigned x;
};

struct cudaDeviceProp {
  char name[256];
  int major;
  int minor;
  std::size_t totalGlobalMem;
};

struct cudaLaunchConfig_t {
  dim3 gridDim{};
  dim3 blockDim{};
  cudaStream_t stream;
};

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned flags);
cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream);

namespace stand_in {

/// `words` are the arguments, of which any that is an address must be the card's.
cudaError_t launch(const cudaLaunchConfig_t& config, std::span<const std::uintptr_t> words,
                   const std::function<void()>& thread);
/// Gives a value to the warp, waits for the other lanes, and returns all of theirs.
const std::uint64_t* exchange(unsigned mask, std::uint64_t value);
/// PTX's mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32, with this lane's registers.
void mma_m16n8k32(std::array<std::int32_t, 4> a, std::array<std::int32_t, 2> b, std::int32_t* upper,
                  std::int32_t* lower);

}  // namespace stand_in

template <class Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config,
                               void (*kernel)(Arguments, std::size_t), Arguments arguments,
                               std::size_t items) {
  static_assert(std::is_trivially_copyable_v<Arguments>);
  std::uintptr_t words[sizeof(Arguments) / sizeof(std::uintptr_t)] = {};
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&arguments);
  std::memcpy(words, &arguments, sizeof words);
#endif
  return stand_in::launch(*config, words, [=] { kernel(arguments, items); });
}

// For kernels, of which one thread runs at a time.

extern dim3 blockIdx;
extern dim3 threadIdx;

template <class Value>
Value __shfl_xor_sync(unsigned mask, Value value, int lane_mask) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  const std::uint64_t* all = stand_in::exchange(mask, bits);
  std::memcpy(&value, &all[(threadIdx.x % 32) ^ lane_mask], sizeof value);
  return value;
}

inline unsigned __ballot_sync(unsigned mask, bool predicate) {
  const std::uint64_t* all = stand_in::exchange(mask, predicate ? 1 : 0);
  unsigned bits = 0;
  for (unsigned lane = 0; lane < 32; ++lane) bits |= static_cast<unsigned>(all[lane]) << lane;
  return bits;
}

inline void __syncwarp() { stand_in::exchange(0xffffffffU, 0); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }

template <class Value>
Value atomicAdd(Value* at, Value value) {
  const Value old = *at;
  *at += value;
  return old;
}
inline void atomicMin(unsigned long long* at, unsigned long long value) {
  *at = value < *at ? value : *at;
}
inline void atomicMax(unsigned long long* at, unsigned long long value) {
  *at = value > *at ? value : *at;
}
// NOLINTEND(bugprone-reserved-identifier)
