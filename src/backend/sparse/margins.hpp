// Hamerly's test for sparse rows: a row keeps its label while the centres have moved less than its
// margin. docs/screening.md has the allowance for the reference's rounding.
#pragma once

#include <cmath>
#include <vector>

#include "core/workers.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate::sparse {

class Margins {
 public:
  static std::size_t bytes(std::size_t rows, std::size_t center_bytes) {
    return rows * sizeof(double) + center_bytes;
  }

  Margins(MatrixView points, Workers& workers);

  /// Starts a pass.
  void follow(MatrixView centers);

  // Workers may call these for different rows.
  /// Takes this pass's moves off the margin. Returns whether the label still holds.
  bool holds(std::size_t row, std::int32_t label) {
    return label >= 0 && (margins_[row] -= losses_[label]) > 2 * error_;
  }
  /// From the row's two least reference distances.
  void renew(std::size_t row, double least, double second) {
    margins_[row] = std::sqrt(second) - std::sqrt(least) - 2 * error_;
  }

 private:
  Workers& workers_;
  double longest_row_ = 0;
  /// How far the root of a reference distance can be from the true distance, in this pass.
  double error_ = 0;
  Matrix last_centers_;
  std::vector<double> losses_;  ///< By centre: what this pass takes off its rows' margins.
  std::vector<double> margins_;
};

}  // namespace nucleate::sparse
