#pragma once

#include <cstddef>
#include <vector>

#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/standing.hpp"

namespace nucleate::cpu {

/// A standing in floats.
struct RoughStanding {
  RoughStanding(const Standing& standing, double unit);

  const Standing& exact;
  std::vector<RoughService> services;
  /// For each slot, a factor that covers the rounding of its sums.
  std::vector<double> margins;
};

/// Bounds the profits of a block's sites from all their pairs, in floats. For few slots.
class RoughProfitTable final : private LineReader {
 public:
  static void bound(PairScanner& scanner, const RoughStanding& standing, Indices block,
                    std::size_t worker, Ticks* profits);

 private:
  RoughProfitTable(const CostKernels& kernels, const ReliefSums& sums)
      : kernels_(kernels), sums_(sums) {}

  std::uint32_t read_clients(const Lines& lines) override {
    return kernels_.add_by_client(lines, sums_);
  }
  std::uint32_t read_sites(const Lines& lines) override {
    return kernels_.add_by_site(lines, sums_);
  }

  const CostKernels& kernels_;
  ReliefSums sums_;
};

}  // namespace nucleate::cpu
