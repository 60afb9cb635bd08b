#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/session.hpp"

namespace nucleate::sparse {

/// For sparse points, on the CPU. Without `kernels` it is the reference.
std::unique_ptr<Session> open_session(const Job& job, const cpu::Kernels* kernels,
                                      Workers& workers);

}  // namespace nucleate::sparse
