// A sample of the rows, laid out in a plane so as to keep their distances: classical scaling
// (Torgerson, 1952). For Euclidean distances that gives the first two principal components.
#pragma once

#include <cstddef>
#include <vector>

#include "nucleate/cost_matrix.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

struct Projection {
  std::vector<std::size_t> rows;
  Matrix places;  ///< Two doubles for each.
  bool keeps_columns = false;
};

/// Rows of one or two columns keep them as their places, unless the metric is Gower's.
Projection project(MatrixView points, const Distance& distance);
Projection project(const CostMatrix& costs);

}  // namespace nucleate
