#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "commands.hpp"
#include "nucleate/devices.hpp"
#include "progress_line.hpp"

namespace nucleate::cli {

void run(const DevicesCommand& command) {
  nlohmann::ordered_json list;
  for (const auto& [name, is_usable, description] : devices()) {
    list.push_back({{"name", name}, {"usable", is_usable}, {"description", description}});
    if (!command.json)
      fmt::print("{:9} {:9} {}\n", name, is_usable ? "usable" : "unusable", description);
  }
  if (command.json)
    fmt::print("{}\n", list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void run(const SelfTestCommand& command) {
  const SelfTestResult result = [&] {
    ProgressLine line(/*always=*/false);
    return selftest(line.watching(command.execution), command.problems);
  }();
  for (const std::string& failure : result.failures) fmt::print("differs: {}\n", failure);
  fmt::print("{} of {} checks passed on {}\n", result.checks - result.failures.size(),
             result.checks, result.device);
  if (!result.failures.empty()) throw std::runtime_error("the self-test failed");
}

}  // namespace nucleate::cli
