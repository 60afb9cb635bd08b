#include "backend/gpu_memory.hpp"
#include "conversions.hpp"

namespace nucleate {
namespace {

using HostArray = nb::ndarray<nb::c_contig, nb::device::cpu>;
using GpuArray = nb::ndarray<nb::array_api, nb::c_contig, nb::device::cuda>;

/// Uninitialised, for any framework's `from_dlpack`.
GpuArray py_gpu_empty(const std::vector<std::size_t>& shape, const HostArray& example, int gpu) {
  std::size_t bytes = example.itemsize();
  for (const std::size_t length : shape) bytes *= length;
  auto memory = std::make_unique<std::shared_ptr<void>>(allocate_on_gpu(gpu, bytes));
  const nb::capsule owner(memory.get(),
                          [](void* p) noexcept { delete static_cast<std::shared_ptr<void>*>(p); });
  return {memory.release()->get(), shape.size(), shape.data(), owner, nullptr, example.dtype(),
          nb::device::cuda::value, gpu};
}

/// One of the two is on a GPU.
void py_gpu_copy(const nb::ndarray<nb::c_contig>& to,
                 const nb::ndarray<nb::ro, nb::c_contig>& from) {
  if (to.nbytes() != from.nbytes()) reject("the arrays differ in size");
  const int gpu = to.device_type() == nb::device::cuda::value ? to.device_id() : from.device_id();
  without_gil([&] { copy_with_gpu(gpu, to.data(), from.data(), to.nbytes()); });
}

nb::list py_devices() {
  nb::list usable;
  for (const DeviceInfo& device : without_gil(devices)) {
    if (device.is_usable) usable.append(device.name);
  }
  return usable;
}

nb::tuple py_selftest(std::size_t problems, const Settings& settings) {
  const SelfTestResult result =
      without_gil([&] { return selftest(execution_of(settings), problems); });
  return nb::make_tuple(result.device, result.checks, result.failures);
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("instruction_sets", instruction_sets,
             "The instruction sets that this processor can run, fastest first.");
  module.def("devices", py_devices, "The names of the devices that can be used.");
  module.def("selftest", py_selftest);
  module.def("gpu_empty", py_gpu_empty);
  module.def("gpu_copy", py_gpu_copy);
}

}  // namespace nucleate
