#pragma once

#include <cstddef>
#include <span>

namespace nucleate {

/// The processes that share a fit. Each calls it with the same options and its own rows, which may
/// be none. Rows are numbered through the ranks in order. Each rank gets its own labels, and the
/// rest of the result whole. If one fails, all throw, with its message.
///
/// Only the calling thread uses it, and no call carries more than 1 GiB.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  /// MPI_Allgatherv: fills `all` with each rank's bytes in turn. `sizes` has their counts.
  virtual void all_gather(std::span<const std::byte> own, std::span<std::byte> all,
                          std::span<const std::size_t> sizes) const = 0;
  /// MPI_Allreduce with MPI_SUM, in place.
  virtual void all_sum(std::span<double> values) const = 0;
};

}  // namespace nucleate
