// Functions here are static so that each instruction set's kernels get a copy of their own.
#pragma once

#include <cstddef>

namespace nucleate {

static constexpr std::size_t ceil_div(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

static constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace nucleate
