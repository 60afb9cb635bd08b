#include "kmeans/line/priced_cuts.hpp"

#include <algorithm>
#include <limits>

namespace nucleate {

PricedCuts::PricedCuts(Line line, Workers& workers)
    : line_(line),
      workers_(workers),
      totals_(line.size() + 1),
      last_cuts_(line.size() + 1),
      sides_(line.size() + 1) {}

Partition PricedCuts::solve(double price) {
  totals_[0] = 0;
  last_cuts_[0] = 0;
  for (std::size_t frontier = 0; frontier < line_.size();) frontier = advance(frontier, price);
  Partition partition{{line_.size()}};
  for (std::size_t end = line_.size(); end > 0; end = last_cuts_[end]) {
    partition.cuts.push_back(last_cuts_[end]);
    partition.loss += spread_of(line_, last_cuts_[end], end).loss;
    count_steps(4 * (end - last_cuts_[end]));
  }
  std::ranges::reverse(partition.cuts);
  return partition;
}

std::size_t PricedCuts::advance(std::size_t frontier, double price) {
  first_cut_ = last_cuts_[frontier];
  Spread left{line_[frontier].place};
  for (std::size_t cut = frontier;; left.add(line_[--cut])) {
    sides_[cut - first_cut_] = {totals_[cut] + left.loss, left.mean, left.lightness};
    count_steps(4);
    if (cut == first_cut_) break;
  }
  Spread right{line_[frontier].place};
  std::size_t end = frontier;
  while (end < line_.size() && right.loss <= price) {
    right.add(line_[end++]);
    sides_[end - first_cut_] = {right.loss, right.mean, right.lightness};
    count_steps(4);
  }
  return settle({frontier + 1, end}, {first_cut_, frontier}, frontier, price);
}

std::size_t PricedCuts::settle(Span ends, Span cuts, std::size_t frontier, double price) {
  const std::size_t end = (ends.first + ends.last) / 2;
  const Side right = sides_[end - first_cut_];
  double least = std::numeric_limits<double>::infinity();
  std::size_t best = cuts.first;
  for (std::size_t cut = cuts.first; cut <= cuts.last; ++cut) {
    const Side left = sides_[cut - first_cut_];
    const double gap = right.mean - left.mean;
    const double total = left.total + gap * gap / (left.lightness + right.lightness);
    best = total < least ? cut : best;
    least = std::min(least, total);
  }
  count_steps(cuts.last - cuts.first + 8);
  least += right.total;
  const std::size_t before =
      end == ends.first ? end - 1
                        : settle({ends.first, end - 1}, {cuts.first, best}, frontier, price);
  if (before < end - 1 || (least > totals_[frontier] && end > frontier + 1)) return before;
  totals_[end] = least + price;
  last_cuts_[end] = best;
  return end == ends.last ? end : settle({end + 1, ends.last}, {best, cuts.last}, frontier, price);
}

}  // namespace nucleate
