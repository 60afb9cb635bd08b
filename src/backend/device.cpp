#include "backend/device.hpp"

#include <charconv>
#include <stdexcept>

#include "backend/ascend/ascend_back_end.hpp"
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
  if (name == "ascend") return {Kind::ascend};
  const std::string_view kind = name.substr(0, name.find(':'));
  const std::string_view detail = name.substr(std::min(kind.size() + 1, name.size()));
  if (kind == "cpu" && !detail.empty()) return {Kind::cpu, detail};
  if (kind == "cuda" || kind == "ascend") {
    Device device{kind == "cuda" ? Kind::cuda : Kind::ascend};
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
  reject("unknown device '", name,
         "'; use 'auto', 'cpu', 'cuda', 'ascend' or one such as 'cuda:1'");
}

std::string device_in_turn(const std::string& name, MatrixView points, std::size_t place) {
  if (name != "ascend" && (name != "cuda" || points.gpu())) return name;
  std::vector<DeviceInfo> usable = devices();
  std::erase_if(usable, [&](const DeviceInfo& device) {
    return !device.is_usable || !device.name.starts_with(name);
  });
  return usable.empty() ? name : usable[place % usable.size()].name;
}

void check_device(const Device& device) {
  if (device.kind == Device::Kind::cuda) cuda::check_card(device.index);
  if (device.kind == Device::Kind::ascend) ascend::usable_npu(device.index);
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all{{"cpu", true, cpu::usable_kernels().front()->name}};
  const auto add = [&](const char* kind, auto count, auto describe) {
    int found = 0;
    try {
      found = count();
    } catch (const std::runtime_error& error) {
      all.push_back({kind, false, error.what()});
    }
    for (int index = 0; index < found; ++index) {
      try {
        all.push_back({concat(kind, ":", index), true, describe(index)});
      } catch (const std::runtime_error& error) {
        all.push_back({concat(kind, ":", index), false, error.what()});
      }
    }
  };
  add(
      "cuda", [] { return static_cast<int>(cuda::cards().size()); },
      [](int index) {
        cuda::check_card(index);
        const cuda::CardInfo& info = cuda::cards()[index];
        return concat(info.name, ", sm_", info.capability, ", ", info.memory >> 20, " MiB");
      });
  add(
      "ascend", [] { return ascend::driver().npu_count(); },
      [](int index) {
        const ascend::NpuInfo info = ascend::usable_npu(index);
        return concat(info.name, ", ", info.memory >> 20, " MiB");
      });
  return all;
}

}  // namespace nucleate
