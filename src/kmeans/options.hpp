#pragma once

#include "nucleate/kmeans.hpp"

namespace nucleate {

/// Rejects options that are out of range, or do not suit the shape of `points`.
void check_options(MatrixView points, const KMeansOptions& options);

}  // namespace nucleate
