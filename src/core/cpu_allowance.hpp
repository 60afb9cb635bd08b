#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace nucleate {

/// The threads to use by default: the least of the CPU affinity, the control group's quota and
/// OMP_NUM_THREADS.
std::size_t cpu_allowance();

/// The tightest CPU quota, rounded up, on the groups that the file `membership` lists (as
/// /proc/self/cgroup does) and on their ancestors under `mount`.
std::optional<std::size_t> cgroup_cpu_quota(const std::string& membership,
                                            const std::string& mount);

}  // namespace nucleate
