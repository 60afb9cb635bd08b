#include <stdexcept>

#include "backend/cpu/cpu_session.hpp"
#include "backend/cpu/instruction_sets.hpp"
#include "backend/reference/reference_session.hpp"
#include "backend/session.hpp"
#include "core/errors.hpp"

namespace nucleate {

std::unique_ptr<Session> open_session(const Job& job, std::string_view device, Workers& workers) {
  const std::string_view kind = device.substr(0, device.find(':'));
  if (device == "auto" || device == "cpu") {
    return cpu::open_session(job, *cpu::usable_kernels().front(), workers);
  }
  if (kind == "cpu") {
    return cpu::open_session(job, cpu::kernels_named(device.substr(kind.size() + 1)), workers);
  }
  if (device == "reference") return reference::open_session(job, workers);
  if (kind == "cuda" || kind == "ascend") {
    throw std::runtime_error(
        concat("device '", device, "' is not available: this version runs on the CPU only"));
  }
  reject("unknown device '", device, "'; use 'auto' or 'cpu'");
}

}  // namespace nucleate
