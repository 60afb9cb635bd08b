// Large working arrays. Page faults on fresh memory can cost as much as a pass over it, so these
// are left untouched until the threads that fill them run, and ask for huge pages.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace nucleate {

inline constexpr std::size_t kCacheLine = 64;

/// The processor's own prefetcher takes over from there.
inline void prefetch_start(const void* memory, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes && at < 1024; at += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(memory) + at);
  }
}

std::size_t physical_memory();

void prefer_huge_pages(void* memory, std::size_t bytes);

/// An uninitialised array that starts on a cache line.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) {
    if (size == 0) return;
    values_.reset(static_cast<T*>(::operator new(size * sizeof(T), std::align_val_t{kCacheLine})));
    prefer_huge_pages(values_.get(), size * sizeof(T));
  }

  T* data() const { return values_.get(); }
  T& operator[](std::size_t index) const { return values_.get()[index]; }
  bool empty() const { return values_ == nullptr; }

 private:
  struct Release {
    void operator()(T* values) const { ::operator delete(values, std::align_val_t{kCacheLine}); }
  };
  std::unique_ptr<T, Release> values_;
};

/// A filled vector, on huge pages.
template <class T>
std::vector<T> large_vector(std::size_t size, T value) {
  std::vector<T> values;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(T));
  values.assign(size, value);
  return values;
}

}  // namespace nucleate
