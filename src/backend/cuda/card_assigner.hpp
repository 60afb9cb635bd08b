#pragma once

#include <optional>

#include "backend/cuda/scorer.hpp"

namespace nucleate::cuda {

/// One run of assignment passes. Labels, bounds and the changes of the sums stay on the card.
class CardAssigner {
 public:
  /// `record_size` is 0 for a query.
  static std::size_t bytes(const Job& job, std::size_t record_size);

  /// A query has no `format`.
  CardAssigner(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer,
               const SumFormat* format);

  void assign(MatrixView centers);
  /// On the card.
  const std::int32_t* labels() const { return labels_.data(); }
  /// Brings the changes down, if there are any.
  ClusterSums& sums();

 private:
  struct Moves {
    std::size_t count;
    double largest;
  };

  /// Sends the list of the centres that moved, and how far.
  Moves follow(MatrixView centers);
  Labelling state_from(std::size_t row) const;
  /// Against all centres, or those that moved.
  void label(const Tile& tile, Picks rows, std::size_t count, std::optional<std::size_t> moved);

  Card& card_;
  const Job& job_;
  RowTiles& tiles_;
  Scorer& scorer_;
  Array<std::int32_t> labels_;
  Rows centers_{};

  // The rest is for a fit.
  Matrix last_centers_;
  std::optional<ClusterSums> sums_;
  bool has_changes_ = false;
  SumLayout layout_{};
  Array<double> splitters_;
  Array<double> weights_;
  Array<double> upper_;
  Array<double> lower_;
  Array<double> drift_;
  Array<std::uint32_t> moved_;
  Array<double> sum_changes_;
  Array<double> packed_changes_;
  Array<std::uint32_t> is_changed_;
  Array<std::uint32_t> active_;
  Array<std::uint32_t> rescans_;
  Array<Counter> counter_;
};

}  // namespace nucleate::cuda
