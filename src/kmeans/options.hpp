#pragma once

#include "core/peers.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

inline bool has_size_limits(const KMeansOptions& options) {
  return options.size_min > 0 || options.size_max > 0;
}

/// Rejects options that are out of range, or do not suit the shape of `points`.
void check_options(MatrixView points, const KMeansOptions& options, const Peers& peers = {});

/// Those that decide the result.
std::string settings_of(const KMeansOptions& options);

}  // namespace nucleate
