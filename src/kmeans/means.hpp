// Centres for given labels, on the host.
#pragma once

#include <functional>
#include <span>

#include "backend/session.hpp"

namespace nucleate {

/// Some rows of a matrix, each with a label and a weight.
struct LabelledRows {
  MatrixView points;
  std::span<const std::size_t> rows;  ///< Empty for all, in order.
  std::span<const std::int32_t> labels;
  std::function<double(std::size_t)> weight_of;

  std::size_t row(std::size_t i) const { return rows.empty() ? i : rows[i]; }
};

/// Writes each cluster's weighted mean to its row of `centers`, unless it has no weight. Sums are
/// in float64, in the order of the rows, and if dense about the first, so that copies of a row give
/// that row.
void write_means(const LabelledRows& labelled, bool is_spherical, Matrix& centers,
                 Workers& workers);

}  // namespace nucleate
