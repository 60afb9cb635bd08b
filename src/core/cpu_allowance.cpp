#include "core/cpu_allowance.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "core/limits.hpp"

namespace nucleate {
namespace {

std::size_t cpus_in_affinity_mask() {
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Version 2 writes "QUOTA PERIOD" in one file and version 1 has two. No limit reads "max" or -1.
std::optional<std::size_t> quota_in(const std::string& folder) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota + period - 1) / period;
}

}  // namespace

std::optional<std::size_t> cgroup_cpu_quota(const std::string& membership,
                                            const std::string& mount) {
  std::optional<std::size_t> tightest;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    const bool unified = controllers.empty();
    if (!unified && !("," + controllers + ",").contains(",cpu,")) continue;
    const std::string root = unified ? mount : mount + "/cpu";
    for (path += '/'; path.contains('/');) {
      path.erase(path.rfind('/'));
      const auto quota = quota_in(root + path);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
    }
  }
  return tightest;
}

std::size_t cpu_allowance() {
  static const auto quota = cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  std::size_t allowed = std::min(cpus_in_affinity_mask(), quota.value_or(kMaxThreads));
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long requested = std::strtol(text, nullptr, 10);
    if (requested > 0) allowed = std::min(allowed, static_cast<std::size_t>(requested));
  }
  return std::min(allowed, kMaxThreads);
}

}  // namespace nucleate
