#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"

namespace nucleate {

/// Each worker's gains, kept off the others' cache lines.
class GainCounters {
 public:
  GainCounters(std::size_t candidates, std::size_t workers)
      : count_(candidates),
        stride_(candidates + 2 * kCacheLine / sizeof(std::uint64_t)),
        gains_(stride_ * workers) {}

  std::uint64_t* of(std::size_t worker) { return &gains_[worker * stride_]; }

  std::vector<std::uint64_t> totals() const {
    std::vector<std::uint64_t> totals(count_);
    for (std::size_t first = 0; first < gains_.size(); first += stride_) {
      for (std::size_t i = 0; i < count_; ++i) totals[i] += gains_[first + i];
    }
    return totals;
  }

 private:
  std::size_t count_;
  std::size_t stride_;
  std::vector<std::uint64_t> gains_;
};

}  // namespace nucleate
