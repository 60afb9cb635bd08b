#pragma once

#include <span>
#include <vector>

#include "backend/sources/row_source.hpp"
#include "core/weights.hpp"

namespace nucleate {

/// Under squared Euclidean or cosine distance, a site's sum of costs follows from the clients'
/// moments, with no pairs. With y a row less the origin, and W, M and Q the weighted sums of 1, y
/// and |y|^2, it is Q - 2 M.y + W |y|^2.
class Moments {
 public:
  static bool suit(Metric metric) {
    return metric == Metric::sqeuclidean || metric == Metric::cosine;
  }

  /// The origin is a site among the clients, which keeps the sum from cancelling.
  Moments(const RowSource& source, Index origin, Indices clients, const Weights& weights);

  /// Those of more clients, about the same origin, may be added to these.
  std::span<double> sums() { return sums_; }
  /// A lower bound for a row as the site.
  double bound(const MetricRows& rows, Index row);

 private:
  /// The places of the sums that come before M. Zero rows cost 1 at every site under cosine.
  enum Place : std::uint8_t { kCount, kWeight, kZeroWeight, kSquares, kFirstColumn };

  /// Sets y, and returns its squared length.
  double shift(const MetricRows& rows, Index row);

  double half_;
  std::vector<double> origin_;
  std::vector<double> shifted_;
  std::vector<double> sums_;
};

}  // namespace nucleate
