#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>
#include <vector>

#include "device_memory.hpp"
#include "machine.hpp"

struct Stream {
  std::vector<std::function<void()>> work;
};

namespace stand_in {
namespace {

std::mutex mutex;
/// Less aligned than the real 256 bytes, so that an overrun meets the guard page sooner.
DeviceMemory card(16);
std::set<Stream*> streams;
std::size_t failing_call = 0;
thread_local int current_device = 0;

void drain(Stream& stream) { card.run(std::exchange(stream.work, {})); }

/// The page must be in use: sanitizers map terabytes, which a large number could fall into.
bool is_host_address(std::uintptr_t word) {
  unsigned char is_resident = 0;
  const std::uintptr_t start = word / DeviceMemory::page_size() * DeviceMemory::page_size();
  auto* page = reinterpret_cast<void*>(start);  // NOLINT(performance-no-int-to-ptr)
  return word > std::uintptr_t{1} << 36 && mincore(page, 1, &is_resident) == 0 &&
         (is_resident & 1) != 0 &&
         !is_on_card(reinterpret_cast<void*>(word), 0);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

StandInCounts counts{};

Call::Call(bool can_fail) : lock_(mutex) { fails_ = can_fail && ++counts.calls == failing_call; }

bool is_on_card(const void* memory, std::size_t bytes) { return card.holds(memory, bytes); }

void enqueue(cudaStream_t stream, std::function<void()> work) {
  stream->work.push_back(std::move(work));
}

cudaError_t launch(const cudaLaunchConfig_t& config, std::span<const std::uintptr_t> words,
                   const std::function<void()>& thread) {
  const Call call;
  if (call.fails()) return cudaErrorUnknown;
  const unsigned block_size = config.blockDim.x;
  if (config.gridDim.x == 0 || block_size % 32 != 0 || block_size > 1024)
    return cudaErrorInvalidConfiguration;
  if (std::ranges::any_of(words, is_host_address)) return cudaErrorInvalidValue;
  ++counts.launches;
  enqueue(config.stream, [=] { run_grid(config.gridDim.x, block_size, thread); });
  return cudaSuccess;
}

}  // namespace stand_in

using namespace stand_in;

StandInCounts stand_in_counts() {
  const Call call(false);
  return counts;
}

void stand_in_reset(std::size_t memory, std::size_t call_to_fail) {
  const Call call(false);
  counts = {.live_objects = counts.live_objects};
  card.capacity = memory;
  failing_call = call_to_fail;
}

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) return "out of memory";
  return status == cudaErrorUnknown ? "injected failure" : "invalid argument";
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const Call call(false);
  *properties = {"Stand-in", device == 0 ? 9 : 7, 0, card.capacity};
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device > 1) return cudaErrorInvalidDevice;
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const Call call(false);
  for (Stream* stream : streams) drain(*stream);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const Call call;
  *total = card.capacity;
  *free = card.available();
  return call.fails() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const Call call;
  if (call.fails() || (*memory = card.allocate(bytes)) == nullptr) return cudaErrorMemoryAllocation;
  counts.peak_bytes = std::max(counts.peak_bytes, card.used());
  ++counts.live_objects;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  const Call call(false);
  card.release(memory);
  --counts.live_objects;
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  if (Call().fails()) return cudaErrorMemoryAllocation;
  *memory = std::malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  const Call call;
  if (call.fails()) return cudaErrorUnknown;
  streams.insert(*stream = new Stream);
  ++counts.live_objects;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Call call(false);
  drain(*stream);
  streams.erase(stream);
  delete stream;
  --counts.live_objects;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Call call(!stream->work.empty());
  drain(*stream);
  return call.fails() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  const Call call;
  if (call.fails()) return cudaErrorUnknown;
  const bool goes_up = is_on_card(to, 1);
  const bool comes_down = is_on_card(from, 1);
  if ((!goes_up && !comes_down) || goes_up != is_on_card(to, bytes) ||
      comes_down != is_on_card(from, bytes)) {
    return cudaErrorInvalidValue;
  }
  if (goes_up != comes_down) (goes_up ? counts.bytes_up : counts.bytes_down) += bytes;
  enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  const Call call;
  if (call.fails()) return cudaErrorUnknown;
  if (!is_on_card(to, bytes)) return cudaErrorInvalidValue;
  enqueue(stream, [=] { std::memset(to, byte, bytes); });
  return cudaSuccess;
}
