// Distances between rows. All are computed in float64 from the stored values.
#pragma once

#include <string_view>
#include <vector>

namespace nucleate {

enum class Metric {
  euclidean,
  sqeuclidean,
  manhattan,
  chebyshev,
  cosine,     ///< 1 - cos. A row of zeros is at distance 1 from everything.
  haversine,  ///< On the unit sphere, from latitude and longitude in radians.
  hamming,    ///< The share of columns that differ.
  jaccard,    ///< Between the sets of non-zero columns.
  gower,      ///< The mean of min(|difference| / range, 1) over the columns where neither is NaN.
};

std::string_view to_string(Metric metric);
/// Also knows "l1", "cityblock" and "l2". Rejects an unknown name, listing the known ones.
Metric metric_named(std::string_view name);

/// A metric, with what it learns from the data.
struct Distance {
  Metric metric = Metric::euclidean;
  /// For `gower`, each column's range. 0 makes any difference count in full, as for categories.
  std::vector<double> ranges = {};
};

}  // namespace nucleate
