// The two kinds of pass that a session repeats. Each can go through the screens or through a tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/session.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

/// One run of assignment passes, and all that it remembers from one pass to the next.
class Assigner {
 public:
  virtual ~Assigner() = default;

  virtual void assign(MatrixView centers) = 0;
  virtual std::vector<std::int32_t>& labels() = 0;
  virtual ClusterSums& sums() = 0;
};

/// One run of seeding.
class Seeder {
 public:
  virtual ~Seeder() = default;

  virtual void add_seeds(MatrixView seeds) = 0;
  virtual std::vector<std::uint64_t> gains(MatrixView candidates,
                                           std::span<const SampledRow> sample) = 0;
  virtual const SeedDistances& distances() const = 0;
};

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

}  // namespace nucleate::cpu
