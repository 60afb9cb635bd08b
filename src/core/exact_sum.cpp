#include "core/exact_sum.hpp"

#include <cmath>

namespace nucleate {

void ExactSum::add(const ExactSum& other) {
  for (std::size_t i = 0; i < digits_.size(); ++i) digits_[i] += other.digits_[i];
}

ExactSum::ExactSum(const double* digits) {
  for (__uint128_t& digit : digits_) digit = static_cast<std::uint64_t>(*digits++);
}

ExactSum::Digits ExactSum::carried() const {
  Digits digits = digits_;
  for (std::size_t i = 0; i + 1 < digits.size(); ++i) {
    digits[i + 1] += digits[i] >> kDigitBits;
    digits[i] &= (std::uint64_t{1} << kDigitBits) - 1;
  }
  return digits;
}

std::array<double, ExactSum::kDigits> ExactSum::digits() const {
  std::array<double, kDigits> digits{};
  std::ranges::transform(carried(), digits.begin(),
                         [](__uint128_t digit) { return static_cast<std::uint32_t>(digit); });
  return digits;
}

double ExactSum::value() const {
  const Digits digits = carried();
  // Take more leading bits than a double has; the rest can only break a tie.
  __uint128_t leading = 0;
  std::size_t rest = digits.size();
  while (rest > 0 && leading >> 64 == 0) leading = leading << kDigitBits | digits[--rest];
  for (std::size_t i = 0; i < rest; ++i) leading |= digits[i] != 0 ? 1U : 0U;
  return std::ldexp(static_cast<double>(leading), static_cast<int>(rest * kDigitBits) - 1074);
}

}  // namespace nucleate
