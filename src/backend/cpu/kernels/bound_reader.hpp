#pragma once

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Reads lines as bounds, and watches for values that are out of range.
template <class T>
class BoundReader {
 public:
  explicit BoundReader(double unit) : unit_(unit * kDown) {}

  /// With a `count`, lanes past it are infinite.
  template <class... Count>
  NUCLEATE_INLINE Floats read(const T* values, Count... count) {
    Floats bounds;
    if constexpr (std::is_same_v<T, float>) {
      bounds = watched(values, count...);
    } else {
      constexpr std::ptrdiff_t kHalf = kLanes<Native<T>>;
      // The subtraction covers rounding up among the subnormal floats.
      bounds = concatenate(convert<float>(watched(values, count...) * unit_),
                           convert<float>(watched(values + kHalf, count - kHalf...) * unit_));
      bounds = min(max(bounds - 0x1p-120F, Floats{}), splat<Floats>(kHuge));
    }
    ((bounds = lane_indices<Ints>() < static_cast<int>(count) ? bounds : kInfinity), ...);
    return bounds;
  }

  std::uint32_t largest_word() const {
    std::uint32_t largest = 0;
    constexpr std::size_t kWords = sizeof(T) / sizeof(std::uint32_t);
    for (std::size_t i = kWords - 1; i < kLanes<Words>; i += kWords)
      largest = max(largest, words_[i]);
    return largest;
  }

 private:
  using Words = Native<std::uint32_t>;

  template <class... Count>
  NUCLEATE_INLINE Native<T> watched(const T* values, Count... count) {
    Native<T> vector;
    if constexpr (sizeof...(count) == 0) {
      vector = load<Native<T>>(values);
    } else {
      vector = load_first<Native<T>>(values, count...);
    }
    words_ = max(words_, Words(vector));
    return vector;
  }

  double unit_;
  Words words_{};
};

/// Calls `take(place, count...)` for each vector of a line, with a count near its end. Prefetches
/// as much from `ahead`.
template <class T, class Take>
NUCLEATE_INLINE void for_vectors(std::size_t length, const T* ahead, Take take) {
  std::size_t at = 0;
#pragma GCC unroll 1
  for (; at + 2 * kLanes<Floats> <= length; at += 2 * kLanes<Floats>) {
    prefetch_run<2 * kLanes<Floats> * sizeof(T)>(ahead + at);
    take(at);
    take(at + kLanes<Floats>);
  }
  for (; at < length; at += kLanes<Floats>) take(at, static_cast<std::ptrdiff_t>(length - at));
}

}  // namespace nucleate::cpu::NUCLEATE_SET
