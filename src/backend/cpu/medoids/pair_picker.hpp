#pragma once

#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "backend/cpu/medoids/pair_scanner.hpp"

namespace nucleate::cpu {

using BoundSink = std::function<void(const PairList&)>;

inline float bound_of(std::uint32_t code) { return std::bit_cast<float>(code & ~kPlaceMask); }
inline std::uint32_t place_of(std::uint32_t code) { return code & kPlaceMask; }

/// Passes on the pairs that are within their clients' limits.
class PairPicker final : private LineReader {
 public:
  static void scan(PairScanner& scanner, Indices block, Share share, std::size_t worker,
                   const BoundSink& sink) {
    PairPicker picker(scanner.kernels(), sink);
    scanner.scan(block, share, worker, picker);
    picker.pass_on(1);
  }

 private:
  static constexpr std::size_t kWorthPassing = 1024;
  static constexpr std::size_t kCapacity = kRoom + kWorthPassing + kFloatPadding;

  PairPicker(const CostKernels& kernels, const BoundSink& sink) : kernels_(kernels), sink_(sink) {}

  std::uint32_t read_clients(const Lines& lines) override {
    pass_on(kWorthPassing);
    return kernels_.near_by_client(lines, list_);
  }

  std::uint32_t read_sites(const Lines& lines) override {
    pass_on(kWorthPassing);
    return kernels_.near_by_site(lines, list_);
  }

  void pass_on(std::size_t least) {
    if (list_.size >= least) sink_({list_.clients, list_.codes, std::exchange(list_.size, 0)});
  }

  const CostKernels& kernels_;
  const BoundSink& sink_;
  std::array<std::uint32_t, kCapacity> clients_;
  std::array<std::uint32_t, kCapacity> codes_;
  PairList list_{clients_.data(), codes_.data(), 0};
};

}  // namespace nucleate::cpu
