// The stated limits. Within them no square, product or sum leaves the range of a double.
#pragma once

#include <cstddef>

namespace nucleate {

inline constexpr std::size_t kMaxRows = std::size_t{1} << 40;
inline constexpr std::size_t kMaxCols = std::size_t{1} << 26;
inline constexpr std::size_t kMaxClusters = std::size_t{1} << 26;
/// For medoids, and for the sites of a p-median problem.
inline constexpr std::size_t kMaxClients = std::size_t{1} << 30;
inline constexpr std::size_t kMaxRowsWithSizeLimits = std::size_t{1} << 31;
inline constexpr std::size_t kMaxThreads = 1024;
/// The most seeds or candidates that one step of seeding brings.
inline constexpr std::size_t kMaxSeedBatch = 1024;

/// No value may exceed this, and unless all are zero, one must reach its reciprocal.
inline constexpr double kMaxValue = 1e120;
/// No finite cost in a matrix may exceed this.
inline constexpr double kMaxCost = 1e250;
/// Below this, weighted costs near underflow, and swap search cannot scale them.
inline constexpr double kLeastSearchedLoss = 1e-245;
/// As `kMaxValue`, for weights.
inline constexpr double kMaxWeight = 1e40;
/// Smaller weights count as zero, since their products with values could underflow.
inline constexpr double kNegligibleWeight = 1e-150;

}  // namespace nucleate
