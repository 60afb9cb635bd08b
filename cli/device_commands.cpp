#include <nlohmann/json.hpp>
#include <print>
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
      std::println("{:9} {:9} {}", name, is_usable ? "usable" : "unusable", description);
  }
  if (command.json)
    std::println("{}", list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void run(const SelfTestCommand& command) {
  const SelfTestResult result = [&] {
    ProgressLine line(/*always=*/false);
    return selftest(line.watching(command.execution), command.problems);
  }();
  for (const std::string& failure : result.failures) std::println("differs: {}", failure);
  std::println("{} of {} checks passed on {}", result.checks - result.failures.size(),
               result.checks, result.device);
  if (!result.failures.empty()) throw std::runtime_error("the self-test failed");
}

}  // namespace nucleate::cli
