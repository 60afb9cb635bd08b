#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/passes.hpp"
#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

template <class T>
class ScreenSeeder final : public Seeder {
 public:
  explicit ScreenSeeder(RowStore<T>& store);

  void add_seeds(MatrixView seeds) override;
  std::vector<std::uint64_t> gains(MatrixView candidates,
                                   std::span<const SampledRow> sample) override;
  const SeedDistances& distances() const override { return distances_; }

 private:
  /// Adds seeds by the reference distance from every row to each.
  void measure(MatrixView seeds);
  void screen(MatrixView centers, Coverage coverage,
              const std::function<SeedState(Range)>& state_of);

  RowStore<T>& store_;
  SeedDistances distances_;
  Method method_;
  /// As in `SeedState`, in the memory that cohorts take later.
  Buffer<float> tiles_;
  std::vector<std::uint8_t> has_tile_;
  std::size_t seed_count_ = 0;
};

}  // namespace nucleate::cpu
