#include "backend/ascend/ascend_back_end.hpp"
#include "backend/cost_session.hpp"
#include "backend/cpu/cpu_session.hpp"
#include "backend/cpu/instruction_sets.hpp"
#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/medoids/cpu_cost_session.hpp"
#include "backend/cuda/cuda_back_end.hpp"
#include "backend/plain_cost_session.hpp"
#include "backend/reference/reference_session.hpp"
#include "backend/session.hpp"
#include "backend/sources/function_source.hpp"
#include "backend/sparse/sparse_session.hpp"
#include "backend/spread_session.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

/// Null for the reference. Other devices leave some steps to the CPU.
const cpu::Kernels* kernels_for(const Device& device) {
  if (device.kind == Device::Kind::reference) return nullptr;
  return &cpu::kernels_named(device.instruction_set);
}

}  // namespace

void check_centers(const Job& job, MatrixView centers) {
  if (job.purpose == Purpose::fit || job.is_derived) return;
  check_values(centers, magnitudes_of(centers), kCentersName);
}

void Session::rank(MatrixView /*centers*/, std::int32_t* /*labels*/, double* /*distances*/) {
  throw std::logic_error("this back end does not rank centres");
}

std::unique_ptr<Session> open_session(const Job& job, std::string_view name, Workers& workers) {
  if (!job.peers.is_alone()) return open_spread_session(job, name, workers);
  const Device device = device_named(name, job.points);
  if (is_sparse(job.points)) {
    if (device.is_accelerator()) reject("sparse rows run on the CPU, not on '", name, "'");
    return sparse::open_session(job, kernels_for(device), workers);
  }
  if (device.kind == Device::Kind::cuda) return cuda::open_session(job, device, workers);
  if (device.kind == Device::Kind::ascend) return ascend::open_session(job, device, workers);
  if (const auto* kernels = kernels_for(device)) return cpu::open_session(job, *kernels, workers);
  return reference::open_session(job, workers);
}

MemoryNeeds cost_session_needs(const CostInput& input, std::size_t clients, std::size_t slots) {
  return cpu::cost_session_needs(input, clients, slots);
}

CostTable open_cost_table(const CostJob& job, const CostSession& session, Workers& workers) {
  const cpu::Kernels* kernels = kernels_for(device_named(job.device));
  // The reference has no loop of its own for this, and takes the plainest set's.
  if (kernels == nullptr) kernels = cpu::usable_kernels().back();
  return {session.source(), kernels->costs->weigh_swaps, job.budget, workers};
}

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, Workers& workers) {
  const Device device = device_named(job.device);
  const cpu::Kernels* kernels = kernels_for(device);
  check_device(device);
  const auto* matrix = std::get_if<CostMatrix>(&job.input);
  // A rank may have no rows, which the screens have no way to sample.
  const bool is_empty = matrix == nullptr && std::get<RowCosts>(job.input).clients.rows() == 0;
  const CostRange range{job.allows_infinity};
  std::unique_ptr<CostSource> source;
  if (matrix != nullptr && matrix->layout() == CostMatrix::Layout::computed) {
    workers.limit(1);
    source = std::make_unique<FunctionSource>(*matrix, range, job.subset,
                                              job.purpose == Purpose::fit ? &job.budget : nullptr);
  } else if (kernels != nullptr && !is_empty) {
    auto on_host = cpu::open_cost_session(job, *kernels, workers);
    // Sending a matrix would take longer than searching it.
    if (device.kind == Device::Kind::cpu || matrix != nullptr) return on_host;
    const auto assist =
        device.kind == Device::Kind::cuda ? cuda::open_cost_session : ascend::open_cost_session;
    return assist(job, device, std::move(on_host), workers);
  } else if (matrix != nullptr) {
    source = std::make_unique<MatrixSource>(*matrix, range);
  } else {
    source = std::make_unique<RowSource>(std::get<RowCosts>(job.input), job.subset, reference_terms,
                                         workers);
  }
  return std::make_unique<PlainCostSession>(std::move(source),
                                            kernels == nullptr ? "reference" : "cpu", workers);
}

}  // namespace nucleate
