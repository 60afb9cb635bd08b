#pragma once

namespace nucleate {

/// The range of the absolute values in some data.
struct Magnitudes {
  double smallest;  ///< Among the non-zero values; infinity if there are none.
  double largest;   ///< Infinity if any value is not finite.
};

inline constexpr Magnitudes kNoMagnitudes{__builtin_inf(), 0};

/// Static, so that each instruction set's kernels get a copy of their own.
static inline Magnitudes merged(Magnitudes a, Magnitudes b) {
  return {a.smallest < b.smallest ? a.smallest : b.smallest,
          a.largest > b.largest ? a.largest : b.largest};
}

}  // namespace nucleate
