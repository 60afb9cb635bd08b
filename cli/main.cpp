#include <cstdio>
#include <exception>
#include <new>

#include "arguments.hpp"
#include "io/descriptor.hpp"

int main(int argc, char** argv) {
  using namespace nucleate::cli;
  try {
    const auto request = parse_arguments(argc, argv);
    if (const auto* exit = std::get_if<Exit>(&request)) return exit->status;
    std::visit(
        []<class Command>(const Command& command) {
          if constexpr (!std::is_same_v<Command, Exit>) run(command);
        },
        request);
    if (std::fflush(stdout) != 0) nucleate::io::throw_system_error("cannot write the summary");
    return 0;
  } catch (const std::bad_alloc&) {
    std::fputs("nucleate: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "nucleate: %s\n", error.what());
  }
  return 1;
}
