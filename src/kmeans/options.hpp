#pragma once

#include "nucleate/kmeans.hpp"

namespace nucleate {

/// Rejects options that are out of range, or do not suit the shape of `points`.
inline bool has_size_limits(const KMeansOptions& options) {
  return options.size_min > 0 || options.size_max > 0;
}

void check_options(MatrixView points, const KMeansOptions& options);

}  // namespace nucleate
