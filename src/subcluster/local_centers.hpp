#pragma once

#include <cstddef>

#include "core/weights.hpp"
#include "core/workers.hpp"
#include "nucleate/subcluster.hpp"

namespace nucleate {

/// Groups the rows, and runs k-means in each group. If the number of groups is left open, each gets
/// about `usual_centers`. `options.weights` is not read. Peers only share the check of the values.
Compressed local_centers(MatrixView points, const Weights& weights, const CompressOptions& options,
                         std::size_t usual_centers, Workers& workers, const Peers& peers = {});

/// The memory that they take.
std::size_t bytes_of(const Compressed& compressed);

}  // namespace nucleate
