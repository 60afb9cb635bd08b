// The kernels whose every rounding is prescribed. They are compiled apart from the screens, which
// may fuse multiplies and adds.
#pragma once

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

// Any row `next` is fetched meanwhile.
double reference_distance(const float* a, const float* b, std::size_t cols,
                          const float* next = nullptr);
double reference_distance(const double* a, const double* b, std::size_t cols,
                          const double* next = nullptr);

// As in `CostKernels`.
SumTerms terms_for(Term term, bool wide_clients, bool wide_sites);
void sum_tile(Term term, const TermTile& tile);
void weigh_swaps(const SwapBlock& block, double* losses, std::int64_t* slots);
float center_row(const void* row, bool wide, double factor, const Frame& frame, float* out);

const BoxKernels& box_kernels(std::size_t cols, bool holds_doubles);

extern const ExactKernels<float> kExactFloats;
extern const ExactKernels<double> kExactDoubles;

}  // namespace nucleate::cpu::NUCLEATE_SET
