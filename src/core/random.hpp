// Random numbers that are the same on every platform, which std:: distributions are not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace nucleate {

/// SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  /// An independent stream that depends on this one's position and on `key` alone.
  Random fork(std::uint64_t key) const { return Random(state_ ^ mix(key + kIncrement)); }

  std::uint64_t next() { return mix(state_ += kIncrement); }

  std::vector<std::uint64_t> next(std::size_t count) {
    std::vector<std::uint64_t> bits(count);
    for (auto& value : bits) value = next();
    return bits;
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// Moves a random choice of `count` items to the front, in random order.
  template <class Item>
  void shuffle(std::span<Item> items, std::size_t count) {
    for (std::size_t i = 0; i < count && i < items.size(); ++i) {
      std::swap(items[i], items[i + below(next(), items.size() - i)]);
    }
  }

  /// Maps 64 random bits to [0, limit).
  static std::uint64_t below(std::uint64_t bits, std::uint64_t limit) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits) * limit) >> 64);
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace nucleate
