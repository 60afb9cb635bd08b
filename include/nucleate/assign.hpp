// Rows against given centres. The two may differ in element type: neither is rounded.
// Under `Metric::cosine`, a distance is 1 - cos, and the inertia is the weighted sum of those.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nucleate/execution.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

struct Assignment {
  std::vector<std::int32_t> labels;
  std::vector<double> distances;  ///< Euclidean, from each row to its centre.
};

/// Each row's nearest centre. Ties go to the lowest index.
std::vector<std::int32_t> predict(MatrixView points, MatrixView centers,
                                  const Execution& execution = {},
                                  Metric metric = Metric::euclidean);

/// `predict`, with the distances.
Assignment assign(MatrixView points, MatrixView centers, const Execution& execution = {},
                  Metric metric = Metric::euclidean);

/// Likewise, into the caller's arrays; `distances` may be empty. These, and the output of
/// `transform`, may be on the GPU that the call runs on, unless the metric is the cosine.
void assign(MatrixView points, MatrixView centers, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution = {},
            Metric metric = Metric::euclidean);

/// Likewise for each row's `top` nearest centres, in order: row i's start at `i * top`. Above 1 it
/// runs on the CPU, and the arrays must be on the host.
void assign(MatrixView points, MatrixView centers, std::size_t top, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution = {},
            Metric metric = Metric::euclidean);

/// The weighted sum of squared distances from each row to its nearest centre.
double inertia(MatrixView points, MatrixView centers, std::span<const double> weights = {},
               const Execution& execution = {}, Metric metric = Metric::euclidean);

/// Writes the Euclidean distance from row i to centre j to `out[i * centers.rows() + j]`.
void transform(MatrixView points, MatrixView centers, std::span<float> out,
               const Execution& execution = {}, Metric metric = Metric::euclidean);
void transform(MatrixView points, MatrixView centers, std::span<double> out,
               const Execution& execution = {}, Metric metric = Metric::euclidean);

}  // namespace nucleate
