#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/peers.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

struct ColumnRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  /// With the other's values second, this passes over a NaN.
  void cover(ColumnRange other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Over the rows of all the peers.
inline std::vector<ColumnRange> column_ranges(MatrixView rows, const Peers& peers) {
  std::vector<ColumnRange> ranges(rows.cols());
  for_each_value(rows, [&](std::size_t, std::size_t col, double x) { ranges[col].cover({x, x}); });
  const std::vector<ColumnRange> all = peers.join(ranges);
  for (std::size_t i = 0; i < all.size(); ++i) ranges[i % ranges.size()].cover(all[i]);
  return ranges;
}

}  // namespace nucleate
