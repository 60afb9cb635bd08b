// The CPU back end. This folder decides what to run and owns the memory; kernels/ computes.
#pragma once

#include <memory>

#include "backend/cpu/offload.hpp"
#include "backend/cpu/plan.hpp"
#include "backend/session.hpp"

namespace nucleate::cpu {

std::unique_ptr<Session> open_session(const Job& job, const Kernels& kernels, Workers& workers,
                                      const Overrides& overrides = {});
std::unique_ptr<Session> open_session(const Job& job, std::unique_ptr<Offload> offload,
                                      Workers& workers);

}  // namespace nucleate::cpu
