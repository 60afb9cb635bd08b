// For each site, the clients that have it within their horizon, with exact costs. Columns are kept
// as far as they fit. One that is not is computed again whenever it is read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "kmedoids/swap/horizons.hpp"

namespace nucleate {

struct [[gnu::packed, gnu::aligned(4)]] Entry {
  Ticks cost;
  Index client;
};

/// In no fixed order.
using Column = std::span<const Entry>;

class Columns {
 public:
  Columns(const CostProblem& problem, const Horizons& horizons);

  bool holds(Index site) const { return is_held_[site] != 0; }
  bool holds_all(Indices sites) const {
    return std::ranges::all_of(sites, [&](Index site) { return holds(site); });
  }
  /// Any thread may read. The column may lie in `scratch`.
  Column read(Index site, std::vector<Entry>& scratch) const {
    return holds(site) ? Column(entries_[site]) : compute(site, scratch);
  }

  /// Tries to hold the columns of these sites, if need be in place of all others but `spared`.
  void fetch(Indices sites, Indices spared);
  /// Calls `use(first, some)` for as many sites at a time as can be held.
  void fetch_in_turns(Indices sites, Indices spared,
                      const std::function<void(std::size_t, Indices)>& use);
  /// Follows a move of the horizons of some clients, which were `before`, indexed by client.
  void update(Indices clients, const std::vector<Ticks>& before);

 private:
  std::size_t expected_length(Indices open) const;
  /// In entries.
  std::size_t most_room() const;
  Column compute(Index site, std::vector<Entry>& scratch) const;
  /// Adds the entries that are at least `from` their client, or all if that is null.
  void collect(Indices clients, Indices sites, const Ticks* from);
  bool grow(Index site, std::size_t capacity);
  /// Grows a full column, or else gives it up.
  bool make_room(Index site);
  void drop(Index site);
  std::vector<Index> held_sites() const;

  const CostProblem& problem_;
  const Horizons& horizons_;
  std::vector<std::vector<Entry>> entries_;
  std::vector<std::uint8_t> is_held_;
  MemoryBudget::Lease lease_;
  std::size_t room_ = 0;  ///< In entries.
  std::size_t used_ = 0;
  std::size_t last_length_ = 0;  ///< About the mean of the last fetch.
};

}  // namespace nucleate
