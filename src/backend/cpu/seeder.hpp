#pragma once

#include <cstdint>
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
  std::vector<std::uint64_t> gains(MatrixView candidates);
  const SeedDistances& distances() const { return distances_; }

 private:
  /// `gains` has a row of counters for each worker, or is null to add the centres as seeds.
  void score(MatrixView centers, std::uint64_t* gains, std::size_t gains_stride);

  RowStore<T>& store_;
  SeedDistances distances_;
  Method method_;
};

}  // namespace nucleate::cpu
