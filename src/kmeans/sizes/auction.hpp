// Rows to clusters of limited size, at nearly the least cost: a forward and reverse auction
// (Bertsekas and Castañón, 1993). Each cluster has a price, which is above zero only if it is full,
// and below only if it is at its least size. Each row takes the offer whose cost plus price is
// least, to within a slack, so the total is within that slack a row of the optimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/workers.hpp"

namespace nucleate::sizes {

struct Limits {
  std::size_t least;
  std::size_t most;
};

struct Offer {
  float cost;
  std::int32_t cluster;
};

class Auction {
 public:
  /// Each row has `depth` offers, and the first ones together must keep to the limits. The `prices`
  /// are a starting point, and then the result.
  Auction(std::span<const Offer> offers, std::size_t depth, Limits limits, std::span<double> prices,
          Workers& workers);

  /// Returns the offer that each row takes.
  std::vector<std::uint16_t> run(double slack);

 private:
  /// A heap's top has the least `key`. Keys only rise, so each is renewed when it gets there.
  struct Entry {
    double key;
    std::uint32_t row;
    std::uint16_t offer;
    bool operator<(const Entry& other) const {
      return key != other.key ? key > other.key : row > other.row;
    }
  };
  using Heap = std::vector<Entry>;
  struct Alternative {
    double total;
    std::uint16_t offer;
  };

  const Offer& offer(std::size_t row, std::size_t index) const {
    return offers_[row * depth_ + index];
  }
  const Offer& taken(std::size_t row) const { return offer(row, taken_[row]); }
  double total(const Offer& offer) const { return offer.cost + prices_[offer.cluster]; }
  Alternative alternative(std::size_t row) const;
  /// The price at which the row would leave.
  Entry leaving(std::uint32_t row) const;
  /// Minus the price at which the row would come.
  Entry coming(std::uint32_t row, std::uint16_t index) const;

  bool is_over(std::size_t c) const {
    return sizes_[c] > (prices_[c] < 0 ? limits_.least : limits_.most);
  }
  bool is_under(std::size_t c) const {
    return sizes_[c] < (prices_[c] > 0 ? limits_.most : limits_.least);
  }

  void take_best_offers();
  /// Lists the rows of each cluster, or the offers for it, and empties the heaps.
  void list_by_cluster(bool all_offers);
  Heap& heap_of(std::size_t cluster, bool to_leave);
  /// Each moves a row that gains half a step by it, or changes the price if there is none.
  void evict(std::size_t cluster);
  void attract(std::size_t cluster);
  void take(std::uint32_t row, std::uint16_t index);
  /// Widens the slack if prices are climbing too slowly.
  void count_bid();
  double step_from(double price) const { return std::max(slack_, std::abs(price) * 1e-12); }
  template <class IsDue, class Mend>
  void mend_all(bool all_offers, const IsDue& is_due, const Mend& mend);

  std::span<const Offer> offers_;
  std::size_t depth_;
  std::size_t rows_;
  Limits limits_;
  std::span<double> prices_;
  Workers& workers_;
  std::vector<std::uint16_t> taken_;
  std::vector<std::size_t> sizes_;
  double slack_ = 0;
  double widest_slack_ = 0;
  std::size_t bids_ = 0;

  std::vector<std::size_t> firsts_;
  std::vector<std::uint32_t> listed_rows_;
  std::vector<Heap> heaps_;
  std::vector<bool> has_heap_;
  std::deque<std::size_t> queue_;
};

}  // namespace nucleate::sizes
