// Hartigan's moves (Hartigan and Wong, 1979): a row changes cluster if that lowers the loss once
// both means have followed. Lloyd ignores that a row pulls its own mean, and so stops much sooner
// where clusters are small or rows are long.
#pragma once

#include <limits>

#include "core/random.hpp"
#include "kmeans/search/partition.hpp"

namespace nucleate::search {

struct Sweep {
  std::size_t probes = 0;
  /// Only rows whose cluster or rival has changed since the clock read this,
  std::uint32_t since = 0;
  /// and whose gap was at most this.
  float widest_gap = std::numeric_limits<float>::infinity();
  /// A move may add up to about this much to the loss, for each unit of weight.
  double temperature = 0;
  Random random = Random(0);
};

struct Tally {
  std::size_t visits = 0;
  std::size_t moves = 0;
};

/// Gives each new row a cluster, and each other row the chance to move.
Tally sweep(Partition& partition, const Sweep& plan);

}  // namespace nucleate::search
