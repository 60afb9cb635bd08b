// Weighted points on a line, and ways to cut them into clusters.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nucleate {

struct Spot {
  double place;
  double weight;
};

/// In rising order, all different, and all with weight.
using Line = std::span<const Spot>;

struct Partition {
  std::vector<std::size_t> cuts;  ///< Where each cluster starts, and the end.
  double loss = 0;

  std::size_t size() const { return cuts.size() - 1; }
};

/// Gathers spots in order of their distance from an anchor. No step cancels, as differences of
/// running sums would far from the origin.
struct Spread {
  double anchor;
  double weight = 0;
  double moment = 0;
  double lightness = __builtin_inf();  ///< 1 / weight
  double mean = 0;                     ///< Less the anchor.
  double loss = 0;

  void add(Spot spot) {
    const double offset = spot.place - anchor;
    lightness = 1 / (weight + spot.weight);
    loss += (offset - mean) * (offset - mean) * (spot.weight * (weight * lightness));
    weight += spot.weight;
    moment += offset * spot.weight;
    mean = moment * lightness;
  }
};

inline Spread spread_of(Line line, std::size_t begin, std::size_t end) {
  Spread spread{line[begin].place};
  for (const Spot spot : line.subspan(begin, end - begin)) spread.add(spot);
  return spread;
}

}  // namespace nucleate
