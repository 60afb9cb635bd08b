#pragma once

#include <memory>

#include "backend/cost_session.hpp"
#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu {

MemoryNeeds cost_session_needs(const CostInput& input, std::size_t clients, std::size_t slots);

/// For rows or a stored matrix.
std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Kernels& kernels,
                                               Workers& workers);

}  // namespace nucleate::cpu
