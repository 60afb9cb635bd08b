#include "backend/cuda/card_seeder.hpp"

#include <utility>

namespace nucleate::cuda {

CardSeeder::CardSeeder(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer)
    : card_(card),
      tiles_(tiles),
      scorer_(scorer),
      on_host_(job.points.rows(), job.weights, card.workers()),
      distances_(card.array<double>(job.points.rows())),
      sampled_rows_(card.array<std::uint32_t>(tiles.tile_rows())),
      masses_(card.array<std::uint64_t>(tiles.tile_rows())),
      gains_(card.array<Counter>(kMaxSeedBatch)) {}

void CardSeeder::add_seeds(MatrixView seeds) {
  const Rows centers = scorer_.set_centers(seeds);
  const bool is_first = std::exchange(is_first_, false);
  scorer_.aim(centers, {}, seeds.rows());
  tiles_.for_each(/*needs_codes=*/true, [&](const Tile& tile) {
    score(tile, {}, tile.count, centers, seeds.rows(), {distances_.from(tile.first), is_first});
  });
  card_.copy(on_host_.data(), distances_.data(), on_host_.size());
  on_host_.rescale();
}

std::vector<std::uint64_t> CardSeeder::gains(MatrixView candidates,
                                             std::span<const SampledRow> sample) {
  const Rows centers = scorer_.set_centers(candidates);
  scorer_.aim(centers, {}, candidates.rows());
  card_.queue().fill(gains_.data(), 0, candidates.rows() * sizeof(Counter));
  tiles_.for_each(/*needs_codes=*/true, [&](const Tile& tile) {
    std::vector<std::uint32_t> rows;
    std::vector<std::uint64_t> masses;
    for (; !sample.empty() && sample.front().row < tile.first + tile.count;
         sample = sample.subspan(1)) {
      rows.push_back(static_cast<std::uint32_t>(sample.front().row - tile.first));
      masses.push_back(sample.front().mass);
    }
    card_.copy(sampled_rows_.data(), rows.data(), rows.size());
    card_.copy(masses_.data(), masses.data(), masses.size());
    score(tile, {sampled_rows_.data()}, rows.size(), centers, candidates.rows(),
          {distances_.from(tile.first), false, masses_.data(), gains_.data()});
  });
  std::vector<Counter> gains(candidates.rows());
  card_.copy(gains.data(), gains_.data(), gains.size());
  return {gains.begin(), gains.end()};
}

void CardSeeder::score(const Tile& tile, Picks rows, std::size_t count, Rows centers,
                       std::size_t center_count, Seeding seeding) {
  scorer_.score(tile, rows, count, [&](const Scorer::Piece& piece) {
    Seeding own = seeding;
    if (own.masses != nullptr) own.masses += piece.first;
    if (tiles_.is_screened()) {
      card_.queue().launch(
          ScoreSeeds{tile.rows, piece.picks, centers, center_count, piece.products, own},
          piece.size);
    } else {
      const auto* values = static_cast<const double*>(centers.values);
      card_.queue().launch(Direct{tile.rows, piece.picks, values, center_count, {}, own},
                           piece.size);
    }
  });
}

}  // namespace nucleate::cuda
