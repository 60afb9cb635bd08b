// A stand-in device's memory: poisoned when new, ending at a guard page, and out of the host's
// reach.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace stand_in {

class DeviceMemory {
 public:
  explicit DeviceMemory(std::size_t alignment) : alignment_(alignment) {}

  std::size_t capacity = std::size_t{1} << 32;
  std::size_t used() const { return used_; }
  std::size_t available() const { return capacity > used_ ? capacity - used_ : 0; }

  /// Null if there is no room.
  void* allocate(std::size_t bytes) {
    if (bytes > available()) return nullptr;
    const std::size_t size = (bytes / page_size() + 1) * page_size();
    auto* mapping = static_cast<char*>(mmap(nullptr, size + page_size(), PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::memset(mapping, 0xa5, size);
    mprotect(mapping, size + page_size(), PROT_NONE);
    char* start = mapping + (size - bytes) / alignment_ * alignment_;
    allocations_[start] = {mapping, size, bytes};
    used_ += bytes;
    return start;
  }

  void release(void* memory) {
    const Allocation allocation = allocations_.at(static_cast<char*>(memory));
    allocations_.erase(static_cast<char*>(memory));
    munmap(allocation.mapping, allocation.mapped_bytes + page_size());
    used_ -= allocation.bytes;
  }

  bool holds(const void* memory, std::size_t bytes) const {
    const auto* first = static_cast<const char*>(memory);
    auto owner = allocations_.upper_bound(first);
    return owner-- != allocations_.begin() && first + bytes <= owner->first + owner->second.bytes;
  }

  /// Runs the work with the memory open to it.
  void run(const std::vector<std::function<void()>>& work) const {
    if (work.empty()) return;
    protect(PROT_READ | PROT_WRITE);
    for (const auto& step : work) step();
    protect(PROT_NONE);
  }

  static std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }

 private:
  struct Allocation {
    char* mapping;
    std::size_t mapped_bytes;  ///< Then comes the guard page.
    std::size_t bytes;
  };

  void protect(int access) const {
    for (const auto& [start, allocation] : allocations_)
      mprotect(allocation.mapping, allocation.mapped_bytes, access);
  }

  std::size_t alignment_;
  std::size_t used_ = 0;
  std::map<const char*, Allocation> allocations_;
};

}  // namespace stand_in
