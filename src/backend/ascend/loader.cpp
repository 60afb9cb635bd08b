#include <stdexcept>

#include "backend/ascend/ascend_back_end.hpp"
#include "backend/modules.hpp"
#include "core/errors.hpp"

namespace nucleate::ascend {

Driver& driver() {
  static const Module& module =
      *new Module("ascend", sizeof(Capacity),
                  "it is built only where ASCEND_HOME_PATH is set, and needs CANN's set_env.sh");
  return module.driver<Driver>();
}

NpuInfo usable_npu(int index) try {
  if (const int count = driver().npu_count(); index >= count) {
    throw std::runtime_error(concat("AscendCL sees ", count, " devices"));
  }
  NpuInfo info = driver().describe(index);
  // With no digit after the letter, "Ascend910B" is of the first generation.
  const bool is_first_910 = info.name.starts_with("Ascend910") &&
                            info.name.find_first_of("0123456789", 9) == std::string::npos;
  if (is_first_910 || info.name.starts_with("Ascend310P")) {
    throw std::runtime_error(info.name + " cannot multiply in float32");
  }
  return info;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(concat("device 'ascend:", index, "' is not available: ", error.what()));
}

}  // namespace nucleate::ascend
