// Some of a tile's rows against some centres, in pieces whose products fit the room for them.
#pragma once

#include <functional>

#include "backend/cuda/row_tiles.hpp"

namespace nucleate::cuda {

class Scorer {
 public:
  /// What it needs on the card with the least room for products.
  static std::size_t least_bytes(const Job& job);
  /// The room for products that it would like on top of that.
  static std::size_t spare_bytes(const Card& card, const Job& job);

  Scorer(Card& card, const Job& job, RowTiles& tiles);

  /// Takes new centres, seeds or candidates. Doubles, for rows that are not screened.
  Rows set_centers(MatrixView centers);
  /// Makes `count` of them the targets.
  void aim(Picks targets, std::size_t count);

  /// Calls `use(picks, first item, items, products)` for each piece of `count` rows. There are
  /// products only if the rows are screened.
  void score(const Tile& tile, Picks rows, std::size_t count,
             const std::function<void(Picks, std::size_t, std::size_t, const Products&)>& use);

 private:
  static std::size_t most_targets(const Job& job);

  Card& card_;
  RowTiles& tiles_;
  std::size_t cols_;
  Array<std::byte> center_values_;
  Rows centers_{};
  Codes targets_;
  std::size_t target_count_ = 0;
  std::size_t most_products_ = 0;
  Array<std::int32_t> products_;
  std::size_t most_gathered_ = 0;
  Codes gathered_;
};

}  // namespace nucleate::cuda
