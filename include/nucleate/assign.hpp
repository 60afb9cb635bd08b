// Rows against given centres. The two may differ in element type: neither is rounded.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nucleate/execution.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate {

struct Assignment {
  std::vector<std::int32_t> labels;
  std::vector<double> distances;  ///< Euclidean, from each row to its centre.
};

/// Each row's nearest centre. Ties go to the lowest index.
std::vector<std::int32_t> predict(MatrixView points, MatrixView centers,
                                  const Execution& execution = {});

/// `predict`, with the distances.
Assignment assign(MatrixView points, MatrixView centers, const Execution& execution = {});

/// Likewise, into the caller's arrays; `distances` may be empty. These, and the output of
/// `transform`, may be on the GPU that the call runs on.
void assign(MatrixView points, MatrixView centers, std::span<std::int32_t> labels,
            std::span<double> distances, const Execution& execution = {});

/// The weighted sum of squared distances from each row to its nearest centre.
double inertia(MatrixView points, MatrixView centers, std::span<const double> weights = {},
               const Execution& execution = {});

/// Writes the Euclidean distance from row i to centre j to `out[i * centers.rows() + j]`.
void transform(MatrixView points, MatrixView centers, std::span<float> out,
               const Execution& execution = {});
void transform(MatrixView points, MatrixView centers, std::span<double> out,
               const Execution& execution = {});

}  // namespace nucleate
