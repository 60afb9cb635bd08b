// The Ascend back end: the NPU scores rows against centres or sites, and the host does the rest.
// This folder is plain C++; module/ is the part that sees AscendCL.
#pragma once

#include <memory>

#include "backend/ascend/driver.hpp"
#include "backend/cost_session.hpp"
#include "backend/device.hpp"

namespace nucleate::ascend {

// These two load the module on first use, and throw std::runtime_error with the reason if they
// fail.
Driver& driver();
/// Also if the NPU is absent, or cannot multiply in float32.
NpuInfo usable_npu(int index);

std::unique_ptr<Session> open_session(const Job& job, const Device& device, Workers& workers);

/// For costs between rows. Returns `on_host`, the same job's session on the CPU, if their metric is
/// not a product's.
std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Device& device,
                                               std::unique_ptr<CostSession> on_host,
                                               Workers& workers);

}  // namespace nucleate::ascend
