// Geometry on the unit sphere from the basic operations alone: libm's sines and arctangents differ
// between platforms, and results must not.
#pragma once

#include <array>

namespace nucleate {

using UnitVector = std::array<double, 3>;

/// From radians, each at most a few turns.
UnitVector unit_vector(double latitude, double longitude);

/// In radians, to about 1e-15 at any angle.
double angle_between(const double* a, const double* b);

}  // namespace nucleate
