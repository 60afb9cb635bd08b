#pragma once

#include <cstddef>
#include <memory>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"

namespace nucleate {

struct OverBudget : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// A `max_memory` of 0 is no limit.
inline void check_budget(std::size_t max_memory, std::size_t needed) {
  if (max_memory == 0 || needed <= max_memory) return;
  throw OverBudget(
      concat("max_memory is ", max_memory, " bytes, but this job needs at least ", needed));
}

/// What caches may take where the user has set no limit. Those who store 8 or 16 bits are short of
/// memory.
inline std::size_t default_cache_bytes(MatrixView points) {
  const std::size_t value_bytes = stored_bytes_of(points);
  const std::size_t stored = points.rows() * points.cols() * value_bytes;
  return std::max<std::size_t>(
      std::min(value_bytes < sizeof(float) ? stored / 10 : stored / 5 * 2, physical_memory() / 4),
      256 << 20);
}

/// What a job cannot do without.
struct MemoryNeeds {
  std::size_t shared;
  std::size_t per_thread;
};

/// The working memory that is left for caches, which never change a result. For the calling thread.
class MemoryBudget {
  struct GiveBack {
    std::size_t bytes;
    void operator()(MemoryBudget* budget) const { budget->spare_ += bytes; }
  };

 public:
  /// Holds some bytes for as long as it lives; null if they were refused.
  using Lease = std::unique_ptr<MemoryBudget, GiveBack>;

  /// Sets the needs aside, and limits the threads to fit. Rejects a budget that is too small. With
  /// a `max_memory` of 0, there is a default amount for caches.
  MemoryBudget(std::size_t max_memory, MemoryNeeds needs, Workers& workers)
      : is_limited_(max_memory != 0) {
    if (!is_limited_) return;
    check_budget(max_memory, needs.shared + needs.per_thread);
    workers.limit((max_memory - needs.shared) / 2 / needs.per_thread);
    spare_ = max_memory - needs.shared - workers.count() * needs.per_thread;
  }

  /// Whether the user set it.
  bool is_limited() const { return is_limited_; }
  std::size_t spare() const { return spare_; }

  Lease take(std::size_t bytes) {
    if (bytes > spare_) return Lease(nullptr, {0});
    spare_ -= bytes;
    return Lease(this, {bytes});
  }

 private:
  bool is_limited_;
  std::size_t spare_ = std::size_t{640} << 20;
};

}  // namespace nucleate
