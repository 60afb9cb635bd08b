#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/row_store.hpp"
#include "backend/seed_distances.hpp"

namespace nucleate::cpu {

/// One run of seeding.
template <class T>
class Seeder {
 public:
  explicit Seeder(RowStore<T>& store);

  void add_seeds(MatrixView seeds);
  std::vector<std::uint64_t> gains(MatrixView candidates, std::span<const SampledRow> sample);
  const SeedDistances& distances() const { return distances_; }

 private:
  /// Adds seeds by the reference distance from every row to each.
  void measure(MatrixView seeds);
  void screen(MatrixView centers, Coverage coverage,
              const std::function<SeedState(Range)>& state_of);

  RowStore<T>& store_;
  SeedDistances distances_;
  Method method_;
  std::size_t seed_count_ = 0;
};

}  // namespace nucleate::cpu
