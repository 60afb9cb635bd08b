#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "kmedoids/swap/columns.hpp"

namespace nucleate {

struct Swap {
  Ticks profit;
  Index slot;
};

/// One thread's memory for weighing swaps.
struct alignas(64) SwapScratch {
  std::vector<Entry> column;
  std::vector<Ticks> spared;  ///< For each slot; all zero between calls.
};

/// Open sites, with each client's service from them. A swap takes time in proportion to its two
/// columns, since each client lists all the open sites within its horizon.
class Solution {
 public:
  /// The first `fixed` sites never close.
  Solution(const Horizons& horizons, const Columns& columns, std::size_t site_count,
           std::vector<Index> sites, std::size_t fixed);

  const std::vector<Index>& sites() const { return sites_; }
  bool is_open(Index site) const { return is_open_[site] != 0; }
  Ticks loss() const { return loss_; }
  const Service& service(Index client) const { return services_[client]; }
  /// `kNoSite` if none is within the horizon.
  Index site_serving(Index client) const {
    return services_[client].slot < sites_.size() ? sites_[services_[client].slot] : kNoSite;
  }
  Standing standing() const;
  /// How many open sites are within the horizon of a client that has several cheaper ones.
  std::size_t crowding() const { return link_count_; }

  /// The best slot for a closed site to take; of equals, the lowest. Any thread may ask.
  Swap best_swap(Index site, SwapScratch& scratch) const;
  void swap(Index site, Index slot, SwapScratch& scratch);

  /// Follows a move of some clients' horizons. `nearest` must have every open site within them.
  void relist(Indices clients, const Nearest& nearest);

 private:
  /// An open site as one client sees it: the cost, with the slot in the lowest bits.
  using Key = std::int64_t;
  /// A client's cheapest few in rising order, then the horizon. Without a branch to predict, they
  /// are several times as quick as a list, which holds only those that do not fit.
  using Few = std::array<Key, 4>;
  struct Link {
    Key key;
    Index next;
  };

  static constexpr Index kEnd = std::numeric_limits<Index>::max();

  class Editor;

  void add_link(Index client, Key key);
  /// Removes the client's first link that is at least `key`, and returns its key.
  Key take_link(Index client, Key key);
  void find_cheapest_slot();

  const Horizons* horizons_;
  const Columns* columns_;
  std::vector<Index> sites_;
  std::vector<std::uint8_t> is_open_;
  std::vector<Service> services_;
  std::vector<Few> few_;
  std::vector<Link> links_;  ///< Each client's list rises.
  Index free_link_ = kEnd;
  std::size_t link_count_ = 0;
  Ticks loss_ = 0;
  std::vector<Ticks> removals_;
  /// For each run of slots, its cheapest removal and whether that is out of date.
  std::vector<Index> cheapest_in_run_;
  std::vector<std::uint8_t> is_run_changed_;
  Index cheapest_slot_ = 0;
};

}  // namespace nucleate
