// The kernels whose every rounding is prescribed. They are compiled apart from the screens, which
// may fuse multiplies and adds.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

double reference_distance(const float* a, const float* b, std::size_t cols);
double reference_distance(const double* a, const double* b, std::size_t cols);

extern const ExactKernels<float> kExactFloats;
extern const ExactKernels<double> kExactDoubles;

}  // namespace nucleate::cpu::NUCLEATE_SET
