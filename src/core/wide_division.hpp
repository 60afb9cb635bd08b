// A mean from exact sums, with about twice a double's precision, so that the mean of equal rows is
// that row. GPU kernels include this file.
#pragma once

#include <cstddef>

#include "core/on_any_device.hpp"

namespace nucleate {

/// Adds `term` to the unevaluated sum `high + low` (Knuth's two-sum).
NUCLEATE_ANY_DEVICE inline void add_wide(double& high, double& low, double term) {
  const double sum = high + term;
  const double taken = sum - high;
  low += (high - (sum - taken)) + (term - taken);
  high = sum;
}

class WideDivisor {
 public:
  NUCLEATE_ANY_DEVICE WideDivisor(const double* limbs, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) add_wide(high_, low_, limbs[i]);
    reciprocal_ = 1 / high_;
  }

  NUCLEATE_ANY_DEVICE double divide(double high, double low) const {
    const double quotient = high * reciprocal_;
    const double product = quotient * high_;
    const auto [a, b] = halves(quotient);
    const auto [c, d] = halves(high_);
    const double product_error = ((a * c - product) + a * d + b * c) + b * d;
    const double remainder = ((high - product) - product_error) + (low - quotient * low_);
    return quotient + remainder * reciprocal_;
  }

 private:
  struct Halves {
    double high;
    double low;
  };

  /// Of 26 bits each, so that their products are exact (Veltkamp's split).
  NUCLEATE_ANY_DEVICE static Halves halves(double value) {
    const double scaled = value * (0x1p27 + 1);
    const double high = scaled - (scaled - value);
    return {high, value - high};
  }

  double high_ = 0;
  double low_ = 0;
  double reciprocal_;
};

}  // namespace nucleate
