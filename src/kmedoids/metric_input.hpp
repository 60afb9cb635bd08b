// Checks of rows against their metric, at the library's boundary.
#pragma once

#include <span>
#include <string_view>

#include "core/peers.hpp"
#include "core/workers.hpp"
#include "nucleate/matrix.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

// These reject the first value that the metric cannot take.

/// `is_fit` also rejects rows so small that all their squares would underflow.
void check_points(MatrixView rows, Metric metric, bool is_fit, Workers& workers,
                  const Peers& peers = {});
void check_medoids(MatrixView rows, Metric metric);

/// Whether rows are probably a matrix of distances that the user forgot to declare.
bool looks_like_distances(MatrixView rows);

/// The metric with what it learns from checked rows.
Distance fit_distance(MatrixView rows, Metric metric, std::span<const std::size_t> categorical,
                      const Peers& peers = {});

void check_distance(const Distance& distance, std::size_t cols);

}  // namespace nucleate
