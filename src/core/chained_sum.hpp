// Kernels include this file, so its function is static.
#pragma once

#include <cstddef>

namespace nucleate {

/// The sum of `term(i)` for i below `count`, in one fixed order. Many terms go to eight chains,
/// which vectorise.
template <class Term>
[[gnu::always_inline]] static inline auto chained_sum(std::size_t count, Term term) {
  using Sum = decltype(term(0));
  Sum sum = 0;
  std::size_t i = 0;
  if (count >= 16) {
    Sum chains[8] = {};
    for (; i + 8 <= count; i += 8) {
      for (std::size_t chain = 0; chain < 8; ++chain) chains[chain] += term(i + chain);
    }
    for (const Sum chain : chains) sum += chain;
  }
  for (; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace nucleate
