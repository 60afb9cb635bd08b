#include "process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "backend/modules.hpp"
#include "core/errors.hpp"

namespace nucleate::cli {
namespace {

void on_lost_page(int /*signal*/) {
  constexpr std::string_view kMessage =
      "nucleate: an input file was cut off, or failed, while it was being read\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(1);
}

}  // namespace

void prepare_process() {
  std::signal(SIGBUS, on_lost_page);
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

LaunchedRanks* join_ranks() try {
  const char* count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr || std::string_view(count) == "1") return nullptr;
  return &Module("mpi", sizeof(LaunchedRanks), "build nucleate where Open MPI is installed")
              .driver<LaunchedRanks>();
} catch (const std::runtime_error& error) {
  throw std::runtime_error(concat("cannot run under mpirun: ", error.what()));
}

}  // namespace nucleate::cli
