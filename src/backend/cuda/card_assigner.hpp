#pragma once

#include <array>
#include <optional>

#include "backend/cuda/card_centers.hpp"
#include "backend/cuda/scorer.hpp"

namespace nucleate::cuda {

/// One run of assignment passes. Labels and bounds stay on the card.
class CardAssigner {
 public:
  /// `record_size` is 0 for a query.
  static std::size_t bytes(const Job& job, std::size_t record_size);

  /// A query has no `format`.
  CardAssigner(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer,
               const SumFormat* format);

  void assign(MatrixView centers);
  /// As in `Session`.
  void run_ahead(Matrix& centers, Matrix& previous, const GoesOn& goes_on);
  /// On the card.
  const std::int32_t* labels() const { return labels_.data(); }
  ClusterSums& sums() { return centers_->sums(); }

 private:
  /// Some of a tile's rows.
  struct Pending {
    Picks picks;
    std::size_t count;
  };

  /// Labels all rows after these moves of the centres.
  void follow(std::span<const CenterMove> moves);
  Labelling state_from(std::size_t row);
  void label_by_all(const Tile& tile, Pending rows, Rows centers);
  /// Against `count` targets. Returns the rows that are still in doubt.
  Pending screen(const Tile& tile, Pending rows, Rows centers, Picks targets, std::size_t count,
                 bool fuses);

  Card& card_;
  const Job& job_;
  RowTiles& tiles_;
  Scorer& scorer_;
  Array<std::int32_t> labels_;
  std::array<Array<std::uint32_t>, 2> pending_;
  Array<std::uint32_t> contested_;
  Array<Counter> counters_;  ///< Of the pending rows, and of the contested.

  // The rest is for a fit.
  std::optional<CardCenters> centers_;
  bool is_first_ = true;
  Array<double> weights_;
  Array<double> upper_;
  Array<double> lower_;
};

}  // namespace nucleate::cuda
