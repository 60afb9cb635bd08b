#include "backend/device.hpp"

#include <charconv>
#include <stdexcept>

#include "backend/cpu/instruction_sets.hpp"
#include "backend/cuda/loader.hpp"
#include "core/errors.hpp"
#include "nucleate/devices.hpp"

namespace nucleate {

Device device_named(std::string_view name, MatrixView points) {
  using Kind = Device::Kind;
  if (name == "cuda" || (name == "auto" && points.gpu())) {
    return {.kind = Kind::cuda, .index = points.gpu().value_or(0)};
  }
  if (name == "auto" || name == "cpu") return {Kind::cpu};
  if (name == "reference") return {Kind::reference};
  const std::string_view kind = name.substr(0, name.find(':'));
  if (kind == "ascend") {
    throw std::runtime_error(
        concat("device '", name, "' is not available: this version has no NPU back end"));
  }
  const std::string_view detail = name.substr(std::min(kind.size() + 1, name.size()));
  if (kind == "cpu" && !detail.empty()) return {Kind::cpu, detail};
  if (kind == "cuda") {
    Device device{Kind::cuda};
    const char* const end = detail.data() + detail.size();
    const auto [rest, error] = std::from_chars(detail.data(), end, device.index);
    const std::string_view trial(rest, end);
    if (trial == "/tiled") device.trial = Device::Trial::tiled;
    if (trial == "/streamed") device.trial = Device::Trial::streamed;
    if (error == std::errc{} && device.index >= 0 &&
        (trial.empty() || device.trial != Device::Trial::none)) {
      return device;
    }
  }
  reject("unknown device '", name, "'; use 'auto', 'cpu', 'cuda' or one such as 'cuda:1'");
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all{{"cpu", true, cpu::usable_kernels().front()->name}};
  std::size_t cards = 0;
  try {
    cards = cuda::cards().size();
  } catch (const std::runtime_error& error) {
    all.push_back({"cuda", false, error.what()});
  }
  for (std::size_t card = 0; card < cards; ++card) {
    const cuda::CardInfo& info = cuda::cards()[card];
    const bool is_usable = info.capability >= cuda::kLeastCapability;
    all.push_back({concat("cuda:", card), is_usable,
                   concat(info.name, ", sm_", info.capability, ", ", info.memory >> 20, " MiB",
                          is_usable ? "" : ": too old")});
  }
  return all;
}

}  // namespace nucleate
