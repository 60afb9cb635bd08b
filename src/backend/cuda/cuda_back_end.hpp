// The CUDA back end. This folder decides what to run and owns the memory, in plain C++; module/ is
// the part that nvcc compiles.
#pragma once

#include <memory>
#include <vector>

#include "backend/batch.hpp"
#include "backend/cost_session.hpp"
#include "backend/device.hpp"

namespace nucleate::cuda {

std::unique_ptr<Session> open_session(const Job& job, const Device& device, Workers& workers);

/// For costs between rows. `on_host` is the same job's session on the CPU.
std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Device& device,
                                               std::unique_ptr<CostSession> on_host,
                                               Workers& workers);

/// Fits the small problems of a batch, a block to each, and returns the others.
std::vector<std::size_t> fit_in_waves(const Batch& batch, const Device& device, Workers& workers,
                                      const BatchSolver& solve);

}  // namespace nucleate::cuda
