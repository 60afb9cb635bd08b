// Many small fits as one operation. The back end decides which run side by side, and where.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "backend/session.hpp"

namespace nucleate {

struct BatchProblem {
  MatrixView points;
  const Weights* weights;  ///< Of `points`.
  /// If any, only these rows take part, in this order. They must have been checked.
  std::span<const std::size_t> rows;
  std::size_t n_clusters;

  std::size_t size() const { return rows.empty() ? points.rows() : rows.size(); }
};

struct Batch {
  std::span<const BatchProblem> problems;
  std::size_t max_memory;
  std::size_t held_bytes;  ///< As in `Job`.
};

/// Fits one problem on the session that was opened for it. Calls may overlap in time.
using BatchSolver = std::function<void(std::size_t problem, const Job&, Session&, Workers&)>;

void fit_batch(const Batch& batch, std::string_view device, Workers& workers,
               const BatchSolver& solve);

}  // namespace nucleate
