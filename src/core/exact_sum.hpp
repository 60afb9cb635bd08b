#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace nucleate {

/// The exact sum of finite, non-negative doubles, so the order of the terms cannot matter.
class ExactSum {
 public:
  static constexpr std::size_t kDigits = 68;

  ExactSum() = default;
  /// From `digits`, or from the sums of those of up to 2^20 others.
  explicit ExactSum(const double* digits);

  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const auto exponent = static_cast<unsigned>(bits >> 52) & 0x7ffU;
    const std::uint64_t implicit_one = exponent == 0 ? 0 : std::uint64_t{1} << 52;
    const std::uint64_t mantissa = (bits & ((std::uint64_t{1} << 52) - 1)) | implicit_one;
    const unsigned position = std::max(exponent, 1U) - 1;
    digits_[position / kDigitBits] += static_cast<__uint128_t>(mantissa) << position % kDigitBits;
  }

  void add(const ExactSum& other);

  /// Rounded to the nearest double.
  double value() const;
  /// Whole numbers below 2^32.
  std::array<double, kDigits> digits() const;

 private:
  // Digit i counts units of 2^(32 i - 1074). Each has room for 2^43 terms, so carries can wait.
  static constexpr unsigned kDigitBits = 32;
  using Digits = std::array<__uint128_t, kDigits>;

  Digits carried() const;

  Digits digits_{};
};

}  // namespace nucleate
