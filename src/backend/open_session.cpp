#include <stdexcept>

#include "backend/cost_session.hpp"
#include "backend/cpu/cpu_session.hpp"
#include "backend/cpu/instruction_sets.hpp"
#include "backend/cpu/medoids/cpu_cost_session.hpp"
#include "backend/plain_cost_session.hpp"
#include "backend/reference/reference_session.hpp"
#include "backend/session.hpp"
#include "backend/sources/function_source.hpp"
#include "core/errors.hpp"

namespace nucleate {
namespace {

/// Null for the reference.
const cpu::Kernels* kernels_for(std::string_view device) {
  const std::string_view kind = device.substr(0, device.find(':'));
  if (device == "auto" || device == "cpu") return cpu::usable_kernels().front();
  if (kind == "cpu") return &cpu::kernels_named(device.substr(kind.size() + 1));
  if (device == "reference") return nullptr;
  if (kind == "cuda" || kind == "ascend") {
    throw std::runtime_error(
        concat("device '", device, "' is not available: this version runs on the CPU only"));
  }
  reject("unknown device '", device, "'; use 'auto' or 'cpu'");
}

}  // namespace

std::unique_ptr<Session> open_session(const Job& job, std::string_view device, Workers& workers) {
  if (const auto* kernels = kernels_for(device)) return cpu::open_session(job, *kernels, workers);
  return reference::open_session(job, workers);
}

MemoryNeeds cost_session_needs(const CostInput& input, std::size_t clients, std::size_t slots) {
  return cpu::cost_session_needs(input, clients, slots);
}

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, Workers& workers) {
  const cpu::Kernels* kernels = kernels_for(job.device);
  const auto* matrix = std::get_if<CostMatrix>(&job.input);
  const CostRange range{job.allows_infinity};
  std::unique_ptr<CostSource> source;
  if (matrix != nullptr && matrix->layout() == CostMatrix::Layout::computed) {
    workers.limit(1);
    source = std::make_unique<FunctionSource>(*matrix, range, job.subset,
                                              job.purpose == Purpose::fit ? &job.budget : nullptr);
  } else if (kernels != nullptr) {
    return cpu::open_cost_session(job, *kernels, workers);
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
