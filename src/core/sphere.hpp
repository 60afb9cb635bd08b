// Geometry on the unit sphere from the basic operations alone: libm's sines and arctangents differ
// between platforms, and results must not.
#pragma once

#include <array>
#include <span>

namespace nucleate {

using UnitVector = std::array<double, 3>;

/// From radians, each at most a few turns.
UnitVector unit_vector(double latitude, double longitude);

/// The squared lengths of the difference and of the sum of two unit vectors.
struct Chords {
  double apart;
  double together;
};

inline Chords chords_of(const double* a, const double* b) {
  Chords chords{};
  for (int i = 0; i < 3; ++i) {
    chords.apart += (a[i] - b[i]) * (a[i] - b[i]);
    chords.together += (a[i] + b[i]) * (a[i] + b[i]);
  }
  return chords;
}

/// The angle between each pair's vectors in radians, to about 1e-15 at any angle.
void angles_of(std::span<const Chords> pairs, double* out);

}  // namespace nucleate
