#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "machine.hpp"

namespace npu_stand_in {
namespace {

struct Context {
  int device;
};
struct Stream {
  Context* context;
  std::vector<std::function<void()>> work;
};

std::mutex mutex;
bool is_started = false;
std::size_t failing_call = 0;
std::set<void*> contexts;
std::set<void*> streams;
std::map<void*, Context*> owners;  // Of allocations.
thread_local Context* current = nullptr;
thread_local const char* recent_message = nullptr;

int fail(int status, const char* message) {
  recent_message = message;
  return status;
}

bool has_pending_work() {
  for (void* stream : streams) {
    if (static_cast<Stream*>(stream)->context == current &&
        !static_cast<Stream*>(stream)->work.empty())
      return true;
  }
  return false;
}

bool is_current(aclrtStream stream) {
  return streams.contains(stream) && static_cast<Stream*>(stream)->context == current;
}

}  // namespace

NpuCounts counts{};
stand_in::DeviceMemory memory(64);

Call::Call() : lock_(mutex) {}

int Call::status(bool needs_context) const {
  if (!is_started) return misuse("aclInit has not been called");
  if (needs_context && !contexts.contains(current)) return misuse("there is no current context");
  return ++counts.calls == failing_call ? fail(507015, "injected failure") : ACL_SUCCESS;
}

int misuse(const char* rule) {
  ++counts.misuses;
  return fail(161002, rule);
}

int enqueue(aclrtStream stream, std::function<void()> work) {
  if (!is_current(stream)) return misuse("the stream is not of the current context");
  static_cast<Stream*>(stream)->work.push_back(std::move(work));
  return ACL_SUCCESS;
}

}  // namespace npu_stand_in

using namespace npu_stand_in;

NpuCounts npu_stand_in_counts() {
  const Call call;
  return counts;
}

void npu_stand_in_reset(std::size_t bytes, std::size_t call_to_fail) {
  const Call call;
  counts = {.live_objects = counts.live_objects, .misuses = counts.misuses};
  memory.capacity = bytes;
  failing_call = call_to_fail;
}

aclError aclInit(const char* /*config*/) {
  const Call call;
  return std::exchange(is_started, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

const char* aclGetRecentErrMsg() { return std::exchange(recent_message, nullptr); }

/// The last of four devices is too old.
const char* aclrtGetSocName() {
  return current != nullptr && current->device == 3 ? "Ascend910B" : "Ascend910B3";
}

aclError aclrtGetDeviceCount(std::uint32_t* count) {
  *count = 4;
  return Call().status(false);
}

aclError aclrtCreateContext(aclrtContext* context, std::int32_t device) {
  const Call call;
  if (const int status = call.status(false)) return status;
  if (device < 0 || device > 3) return misuse("there is no such device");
  contexts.insert(*context = current = new Context{device});
  ++counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
  const Call call;
  if (contexts.erase(context) == 0) return misuse("there is no such context");
  if (current == context) current = nullptr;
  delete static_cast<Context*>(context);
  --counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  *context = current;
  return current == nullptr ? fail(107002, "the context is null") : ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const Call call;
  if (!contexts.contains(context)) return misuse("there is no such context");
  current = static_cast<Context*>(context);
  return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) {
  const Call call;
  if (const int status = call.status()) return status;
  streams.insert(*stream = new Stream{current, {}});
  ++counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  const Call call;
  if (!is_current(stream)) return misuse("the stream is not of the current context");
  auto& work = static_cast<Stream*>(stream)->work;
  if (work.empty()) return ACL_SUCCESS;
  ++counts.synchronisations;
  memory.run(std::exchange(work, {}));
  return call.status();
}

aclError aclrtDestroyStream(aclrtStream stream) {
  const Call call;
  if (!is_current(stream) || has_pending_work())
    return misuse("the stream is busy, or not current");
  streams.erase(stream);
  delete static_cast<Stream*>(stream);
  --counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtMalloc(void** allocated, std::size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  const Call call;
  if (const int status = call.status()) return status;
  if (bytes == 0) return misuse("the size is 0");
  if ((*allocated = memory.allocate(bytes)) == nullptr) return fail(207001, "out of memory");
  owners[*allocated] = current;
  ++counts.allocations;
  ++counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtFree(void* allocated) {
  const Call call;
  if (!owners.contains(allocated) || owners[allocated] != current || has_pending_work()) {
    return misuse("the memory may be in use, or is not of the current context");
  }
  owners.erase(allocated);
  memory.release(allocated);
  --counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** allocated, std::size_t bytes) {
  const Call call;
  if (const int status = call.status()) return status;
  if (bytes == 0) return misuse("the size is 0");
  *allocated = std::memset(std::malloc(bytes), 0xff, bytes);
  ++counts.allocations;
  ++counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* allocated) {
  const Call call;
  std::free(allocated);
  --counts.live_objects;
  return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr /*kind*/, std::size_t* free, std::size_t* total) {
  const Call call;
  *free = memory.available();
  *total = memory.capacity;
  return call.status();
}

aclError aclrtMemcpy(void* to, std::size_t room, const void* from, std::size_t bytes,
                     aclrtMemcpyKind kind) {
  const Call call;
  if (const int status = call.status()) return status;
  const bool goes_up = kind == ACL_MEMCPY_HOST_TO_DEVICE;
  if (bytes == 0 || bytes > room || !memory.holds(goes_up ? to : from, bytes) ||
      memory.holds(goes_up ? from : to, 1)) {
    return misuse("the copy is out of bounds, or goes the wrong way");
  }
  if (has_pending_work()) return misuse("a copy does not wait for the stream");
  (goes_up ? counts.bytes_up : counts.bytes_down) += bytes;
  memory.run({[=] { std::memcpy(to, from, bytes); }});
  return ACL_SUCCESS;
}
