// What the stand-in's parts share.
#pragma once

#include <functional>
#include <mutex>

#include "acl_stand_in.h"
#include "device_memory.hpp"

namespace npu_stand_in {

/// Holds the one lock for a call.
class Call {
 public:
  Call();
  /// Counts the call. Returns an error, with its message, if it is to fail or has no context.
  int status(bool needs_context = true) const;

 private:
  std::unique_lock<std::mutex> lock_;
};

// Within a `Call`.
extern NpuCounts counts;
extern stand_in::DeviceMemory memory;
/// Records a broken rule, and returns an error.
int misuse(const char* rule);
int enqueue(aclrtStream stream, std::function<void()> work);

}  // namespace npu_stand_in
