// Some of a tile's rows against some centres, in pieces whose products fit the room for them.
#pragma once

#include <functional>

#include "backend/cuda/row_tiles.hpp"

namespace nucleate::cuda {

class Scorer {
 public:
  /// A run of the rows that were asked for.
  struct Piece {
    Picks picks;
    std::size_t first;
    std::size_t size;
    Products products = {};      ///< Only if the rows are screened.
    Shortlists shortlists = {};  ///< Only from `nominate`.
  };
  using Use = std::function<void(const Piece&)>;

  /// What it needs on the card with the least room for products.
  static std::size_t least_bytes(const Job& job);
  /// The room for products that it would like on top of that.
  static std::size_t spare_bytes(const Card& card, const Job& job);

  Scorer(Card& card, const Job& job, RowTiles& tiles);

  /// Sends centres, seeds or candidates. As doubles, for rows that are not screened.
  Rows set_centers(MatrixView centers);
  /// Makes `count` of the centres the targets.
  void aim(Rows centers, Picks targets, std::size_t count);

  /// With the products stored.
  void score(const Tile& tile, Picks rows, std::size_t count, const Use& use);
  /// Whether rows are short enough for their shortlists to be found without storing any product.
  bool can_fuse() const { return targets_.depth() <= card_.tuning().most_fused_depth; }
  /// For rows that are screened.
  void nominate(const Tile& tile, Picks rows, std::size_t count, bool fuses, const Use& use);

 private:
  static std::size_t most_targets(const Job& job);

  std::size_t podiums_per_row(std::size_t targets) const;
  /// Pieces of at most `step` rows, with no products stored.
  void cut(const Tile& tile, Picks rows, std::size_t count, std::size_t step, const Use& use);

  Card& card_;
  RowTiles& tiles_;
  std::size_t cols_;
  Array<std::byte> center_values_;
  Codes targets_;
  std::size_t target_count_ = 0;
  // Each of these is made on first use.
  std::size_t most_products_ = 0;
  Scratch<std::int32_t> products_;
  std::size_t most_podiums_ = 0;
  Scratch<Podium> podiums_;
  std::size_t most_gathered_ = 0;
  std::optional<Codes> gathered_;
};

}  // namespace nucleate::cuda
