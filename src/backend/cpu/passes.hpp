// The two kinds of pass that a session repeats. Each can go through the screens or through a tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/session.hpp"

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

}  // namespace nucleate::cpu
