#include <cstdio>
#include <exception>
#include <new>

#include "arguments.hpp"
#include "io/descriptor.hpp"
#include "process.hpp"

namespace nucleate::cli {
namespace {

/// Ranks share a fit. Rank 0 runs any other command by itself.
void run_on(Peers peers, Request& request) {
  std::visit(
      [&]<class Command>(Command& command) {
        if constexpr (std::is_base_of_v<FitCommand, Command>) {
          command.peers = peers;
          run(command);
        } else if constexpr (!std::is_same_v<Command, Exit>) {
          if (peers.rank() == 0) run(command);
        }
      },
      request);
  if (std::fflush(stdout) != 0) io::throw_system_error("cannot write the summary");
}

}  // namespace
}  // namespace nucleate::cli

int main(int argc, char** argv) {
  using namespace nucleate;
  LaunchedRanks* ranks = nullptr;
  int status = 1;
  const auto complain = [&](const char* message) {
    if (ranks == nullptr || ranks->rank() == 0) std::fprintf(stderr, "nucleate: %s\n", message);
  };
  try {
    cli::Request request = cli::parse_arguments(argc, argv);
    if (const auto* exit = std::get_if<cli::Exit>(&request)) return exit->status;
    ranks = cli::join_ranks();
    cli::prepare_process();
    Peers::together(ranks, [&](Peers peers) { cli::run_on(peers, request); });
    status = 0;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  if (ranks != nullptr) ranks->finish();
  return status;
}
