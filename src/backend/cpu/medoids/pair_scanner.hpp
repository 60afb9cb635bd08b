// Going through the pairs of some clients and a block of sites, as lines of bounds. Pairs that are
// beyond the client's limit may be left out.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/sources/cost_source.hpp"

namespace nucleate::cpu {

/// Above the bound of every cost that is below `radius`.
inline float limit_of(double radius, double unit) {
  if (radius == 0) return 0;
  return radius * unit < kHuge / 2 ? static_cast<float>(radius * unit) * kUp + 0x1p-120F
                                   : std::numeric_limits<float>::infinity();
}

/// Both calls return the largest leading word, as the kernels do.
class LineReader {
 public:
  /// The most values in one call.
  static constexpr std::size_t kRoom = 4096;

  virtual ~LineReader() = default;
  virtual std::uint32_t read_clients(const Lines& lines) = 0;
  /// The sites of one panel, or those left at the end of a block.
  virtual std::uint32_t read_sites(const Lines& lines) = 0;
};

/// One of `count` equal shares of the clients.
struct Share {
  std::size_t index = 0;
  std::size_t count = 1;

  std::size_t begin(std::size_t clients) const { return clients * index / count; }
  std::size_t end(std::size_t clients) const { return clients * (index + 1) / count; }
};

class PairScanner {
 public:
  virtual ~PairScanner() = default;

  virtual const CostKernels& kernels() const = 0;
  /// What bounds are multiplied by.
  virtual double unit() const = 0;
  /// As `limit_of`, or lower where no cost can lie just below the radius.
  virtual float limit_for(double radius) const { return limit_of(radius, unit()); }
  /// The most sites in a block: a power of two, up to `kPlaceMask + 1`.
  virtual std::size_t widest_block() const = 0;
  virtual std::size_t cycles(std::size_t pairs) const = 0;
  /// Puts together the sites that are best scanned together.
  virtual void arrange(std::span<Index> sites) const = 0;

  /// Sets the clients of the scans to come. `limits` is indexed by client.
  virtual void aim(Indices clients, const float* limits) = 0;
  /// Workers may call it at once.
  virtual void scan(Indices block, Share share, std::size_t worker, LineReader& reader) = 0;

  /// A hint that the blocks of `sites`, which must outlive it, will be scanned some `times` for all
  /// clients, who are aimed at. Returns about what share of `cycles` a later scan will take. An
  /// empty list ends it.
  virtual double expect_sweeps(Indices /*sites*/, std::size_t /*width*/, double /*times*/) {
    return 1;
  }
  /// Is told the sums of some pairs' bounds and of their exact costs.
  virtual void review(double /*bounds*/, double /*costs*/) {}
};

}  // namespace nucleate::cpu
