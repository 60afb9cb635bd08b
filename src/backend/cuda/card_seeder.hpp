#pragma once

#include "backend/cuda/scorer.hpp"
#include "backend/seed_distances.hpp"

namespace nucleate::cuda {

/// One run of seeding. The distances come down once a round, and the host draws by them.
class CardSeeder {
 public:
  CardSeeder(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer);

  void add_seeds(MatrixView seeds);
  std::vector<std::uint64_t> gains(MatrixView candidates, std::span<const SampledRow> sample);
  const SeedDistances& distances() const { return on_host_; }

 private:
  void score(const Tile& tile, Picks rows, std::size_t count, Rows centers,
             std::size_t center_count, Seeding seeding);

  Card& card_;
  RowTiles& tiles_;
  Scorer& scorer_;
  SeedDistances on_host_;
  bool is_first_ = true;
  Array<double> distances_;
  Array<std::uint32_t> sampled_rows_;
  Array<std::uint64_t> masses_;
  Array<Counter> gains_;
};

}  // namespace nucleate::cuda
