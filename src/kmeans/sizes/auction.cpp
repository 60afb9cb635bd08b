#include "kmeans/sizes/auction.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace nucleate::sizes {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kScaling = 6;

template <class Heap>
void push(Heap& heap, const typename Heap::value_type& entry) {
  heap.push_back(entry);
  std::ranges::push_heap(heap, std::less{});
}

template <class Heap>
auto pop(Heap& heap) {
  std::ranges::pop_heap(heap, std::less{});
  const auto entry = heap.back();
  heap.pop_back();
  return entry;
}

}  // namespace

Auction::Auction(std::span<const Offer> offers, std::size_t depth, Limits limits,
                 std::span<double> prices, Workers& workers)
    : offers_(offers),
      depth_(depth),
      rows_(offers.size() / depth),
      limits_(limits),
      prices_(prices),
      workers_(workers),
      taken_(rows_) {}

std::vector<std::uint16_t> Auction::run(double slack) {
  double dearest = 0;
  for (std::size_t row = 0; row < rows_; ++row)
    dearest = std::max<double>(dearest, offer(row, 0).cost);
  for (const double price : prices_) dearest = std::max(dearest, std::abs(price));
  widest_slack_ = dearest / kScaling;
  for (slack_ = slack;; slack_ = std::max(slack_ / kScaling, slack)) {
    take_best_offers();
    mend_all(false, [&](std::size_t c) { return is_over(c); }, [&](std::size_t c) { evict(c); });
    mend_all(true, [&](std::size_t c) { return is_under(c); }, [&](std::size_t c) { attract(c); });
    widest_slack_ = 0;
    if (slack_ == slack) return std::move(taken_);
  }
}

Auction::Alternative Auction::alternative(std::size_t row) const {
  Alternative best{kNever, 0};
  for (std::size_t index = 0; index < depth_; ++index) {
    const double own = index == taken_[row] ? kNever : total(offer(row, index));
    if (own < best.total) best = {own, static_cast<std::uint16_t>(index)};
  }
  return best;
}

Auction::Entry Auction::leaving(std::uint32_t row) const {
  const auto [least, index] = alternative(row);
  return {least - taken(row).cost, row, index};
}

Auction::Entry Auction::coming(std::uint32_t row, std::uint16_t index) const {
  return {offer(row, index).cost - total(taken(row)), row, index};
}

void Auction::take_best_offers() {
  workers_.for_ranges({rows_, 3 * depth_}, [&](Range range) {
    for (std::size_t row = range.begin; row < range.end; ++row) {
      const auto [least, index] = alternative(row);
      if (least + slack_ < total(taken(row))) taken_[row] = index;
    }
  });
  sizes_.assign(prices_.size(), 0);
  for (std::size_t row = 0; row < rows_; ++row) ++sizes_[taken(row).cluster];
}

template <class IsDue, class Mend>
void Auction::mend_all(bool all_offers, const IsDue& is_due, const Mend& mend) {
  for (std::size_t cluster = 0; cluster < prices_.size(); ++cluster) {
    if (is_due(cluster)) queue_.push_back(cluster);
  }
  if (!queue_.empty()) list_by_cluster(all_offers);
  for (; !queue_.empty(); queue_.pop_front()) {
    while (is_due(queue_.front())) mend(queue_.front());
  }
}

void Auction::list_by_cluster(bool all_offers) {
  const auto for_each_offer = [&](const auto& visit) {
    for (std::uint32_t row = 0; row < rows_; ++row) {
      if (!all_offers) visit(row, taken(row));
      for (std::size_t index = 0; all_offers && index < depth_; ++index)
        visit(row, offer(row, index));
    }
    workers_.poll();
  };
  firsts_.assign(prices_.size() + 2, 0);
  for_each_offer([&](std::uint32_t, const Offer& own) { ++firsts_[own.cluster + 2]; });
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  listed_rows_.resize(firsts_.back());
  for_each_offer(
      [&](std::uint32_t row, const Offer& own) { listed_rows_[firsts_[own.cluster + 1]++] = row; });
  heaps_.assign(prices_.size(), {});
  has_heap_.assign(prices_.size(), false);
}

Auction::Heap& Auction::heap_of(std::size_t cluster, bool to_leave) {
  Heap& heap = heaps_[cluster];
  if (has_heap_[cluster]) return heap;
  has_heap_[cluster] = true;
  if (!to_leave) heap.clear();  // The list has those that left, too.
  for (std::size_t at = firsts_[cluster], end = firsts_[cluster + 1]; at < end; ++at) {
    if (at + 8 < end) __builtin_prefetch(&offer(listed_rows_[at + 8], 0));
    const std::uint32_t row = listed_rows_[at];
    if (to_leave) heap.push_back(leaving(row));
    for (std::uint16_t index = 0; !to_leave && index < depth_; ++index) {
      if (static_cast<std::size_t>(offer(row, index).cluster) != cluster || index == taken_[row])
        continue;
      heap.push_back(coming(row, index));
    }
  }
  std::ranges::make_heap(heap, std::less{});
  workers_.poll();
  return heap;
}

void Auction::evict(std::size_t cluster) {
  Heap& heap = heap_of(cluster, /*to_leave=*/true);
  double& price = prices_[cluster];
  count_bid();
  const double bar = price - step_from(price) / 2;
  if (const double least = heap.front().key; least >= bar) {
    const double wanted = least + step_from(least);
    price = price < 0 ? std::min(wanted, 0.0) : wanted;
    return;
  }
  const Entry entry = leaving(pop(heap).row);
  if (entry.key >= bar) return push(heap, entry);
  take(entry.row, entry.offer);
  const std::size_t to = taken(entry.row).cluster;
  push(heaps_[to], leaving(entry.row));
  if (is_over(to)) queue_.push_back(to);
}

void Auction::attract(std::size_t cluster) {
  Heap& heap = heap_of(cluster, /*to_leave=*/false);
  double& price = prices_[cluster];
  if (heap.empty()) {
    price = 0;  // It holds every row that it could, which is enough at this price.
    return;
  }
  count_bid();
  const double bar = -price - step_from(price) / 2;
  if (const double least = heap.front().key; least >= bar) {
    const double wanted = -least - step_from(least);
    price = price > 0 ? std::max(wanted, 0.0) : wanted;
    return;
  }
  const Entry stale = pop(heap);
  const Entry entry = coming(stale.row, stale.offer);
  if (entry.key >= bar) return push(heap, entry);
  const std::size_t from = taken(entry.row).cluster;
  const std::uint16_t left = taken_[entry.row];
  take(entry.row, entry.offer);
  push(heaps_[from], coming(entry.row, left));
  if (is_under(from)) queue_.push_back(from);
}

void Auction::take(std::uint32_t row, std::uint16_t index) {
  --sizes_[taken(row).cluster];
  taken_[row] = index;
  ++sizes_[taken(row).cluster];
}

void Auction::count_bid() {
  if (++bids_ % 4096 == 0) workers_.poll();
  if (slack_ < widest_slack_ && bids_ % (rows_ + 64) == 0) slack_ *= kScaling;
}

}  // namespace nucleate::sizes
