// Many small fits as one operation. The back end decides which run side by side, and where.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "backend/session.hpp"
#include "core/memory_budget.hpp"

namespace nucleate {

struct BatchProblem {
  MatrixView points;
  const Weights* weights;  ///< Of `points`.
  /// If any, only these rows take part, in this order. They must have been checked.
  std::span<const std::size_t> rows;
  std::size_t n_clusters;
  std::size_t held_bytes = 0;  ///< By its solver.

  std::size_t size() const { return rows.empty() ? points.rows() : rows.size(); }
};

struct Batch {
  std::span<const BatchProblem> problems;
  std::size_t max_memory;
  std::size_t held_bytes;  ///< As in `Job`.
};

/// Fits one problem on the session that was opened for it. Calls may overlap in time.
using BatchSolver = std::function<void(std::size_t problem, const Job&, Session&, Workers&)>;

void fit_batch(const Batch& batch, std::string_view name, Workers& workers,
               const BatchSolver& solve);

/// Calls `body`, and puts the problem's number into any complaint about the input.
template <class Body>
void naming_problem(std::size_t index, const Body& body) try {
  body();
} catch (const OverBudget&) {
  throw;
} catch (const std::invalid_argument& error) {
  reject("problem ", index, ": ", error.what());
}

/// For back ends: calls `use` with the job of one problem. `others` is the memory that is not its
/// own.
void with_job(const Batch& batch, std::size_t index, std::size_t others,
              const std::function<void(const Job&)>& use);

}  // namespace nucleate
