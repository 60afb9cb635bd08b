// Clients against sites on the card, a tile at a time.
#pragma once

#include <functional>
#include <optional>

#include "backend/cost_session.hpp"
#include "backend/cuda/codes.hpp"
#include "backend/cuda/resident.hpp"

namespace nucleate::cuda {

class CostTiles {
 public:
  /// The most sites in a tile, and clients.
  static constexpr std::size_t kSide = 1 << 14;

  /// `room` is what it may take, of which it leaves `kBytesPerPair` for its user's results.
  CostTiles(Card& card, const RowSource& source, std::size_t room);

  static constexpr std::size_t kBytesPerPair = 24;
  std::size_t most_pairs() const { return most_pairs_; }
  std::size_t most_sites() const {
    return std::min(most_rows_, most_pairs_ / kProductPadding / kProductPadding * kProductPadding);
  }

  /// Clients or sites, with a copy of the list on the card.
  struct List {
    Indices host;
    const Index* card;

    List part(std::size_t first, std::size_t count) const {
      return {host.subspan(first, count), card + first};
    }
  };

  /// For each tile of clients against up to `most_sites` sites, calls `use(first client,
  /// arguments)`, which adds the outputs and calls `launch`.
  void for_each(List clients, List sites, const std::function<void(std::size_t, BoundCosts)>& use);
  void launch(const BoundCosts& arguments);

 private:
  /// The clients or the sites: resident, or else sent for each tile.
  struct Side {
    const MetricRows* rows;
    std::optional<Resident> resident;
    Array<std::byte> values;
    Array<double> factors;
    Codes codes;
  };

  void prepare(Side& side, bool stays);
  CostSide load(Side& side, List list);

  Card& card_;
  const RowSource& source_;
  bool is_screened_;
  std::size_t most_rows_;
  std::size_t most_pairs_;
  Side clients_;
  Side sites_;
  Array<double> column_factors_;
  CodeFrame frame_;
  Array<std::int32_t> products_;
};

}  // namespace nucleate::cuda
