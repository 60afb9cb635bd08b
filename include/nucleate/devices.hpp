// The devices at hand, and a check that one of them computes what it should.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "nucleate/execution.hpp"

namespace nucleate {

struct DeviceInfo {
  std::string name;  ///< For `Execution::device`.
  bool is_usable;
  std::string description;  ///< Or why it cannot be used.
};

std::vector<DeviceInfo> devices();

struct SelfTestResult {
  std::string device;
  std::size_t checks = 0;
  std::vector<std::string> failures;
};

/// Runs every algorithm on `problems` seeded inputs of the kinds that break clustering tools, and
/// compares the results' bytes with those of the reference. Throws if the device fails outright.
SelfTestResult selftest(const Execution& execution = {}, std::size_t problems = 200);

}  // namespace nucleate
