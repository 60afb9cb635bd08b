#include "backend/sparse/margins.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/reference_distance.hpp"
#include "core/rows/sparse_rows.hpp"
#include "core/unit_length.hpp"

namespace nucleate::sparse {

Margins::Margins(MatrixView points, Workers& workers) : workers_(workers), margins_(points.rows()) {
  const Entries entries(points);
  with_element_type(points.type(), [&]<class T>(T) {
    for (std::size_t row = 0; row < points.rows(); ++row) {
      const SparseRow<T> own = entries.row<T>(row);
      longest_row_ = std::max(longest_row_, squares_of(own.values, own.size, 1));
    }
  });
  longest_row_ = std::sqrt(longest_row_);
}

void Margins::follow(MatrixView centers) {
  const std::size_t cols = centers.cols();
  if (last_centers_.rows() == 0) last_centers_ = {centers.type(), centers};
  std::vector<double> moves(centers.rows());
  std::vector<double> lengths(centers.rows());
  workers_.for_ranges({centers.rows(), 2 * cols}, [&](Range range) {
    with_element_type(centers.type(), [&]<class T>(T) {
      for (std::size_t c = range.begin; c < range.end; ++c) {
        const T* values = row_of<T>(centers, c);
        T* last = mutable_row_of<T>(last_centers_, c);
        moves[c] = std::sqrt(reference_distance(values, last, cols));
        lengths[c] = std::sqrt(squares_of(values, cols, 1));
        std::copy_n(values, cols, last);
      }
    });
  });

  const double rounding = static_cast<double>(cols + 8) * 0x1p-50;
  const double reach = longest_row_ + std::ranges::max(lengths);
  constexpr double kUnderflow = 1e-150;
  error_ = reach * std::sqrt(rounding) + kUnderflow;
  const auto largest = std::ranges::max_element(moves);
  const std::size_t mover = largest - moves.begin();
  const double most = std::exchange(*largest, 0);
  losses_.resize(moves.size());
  for (std::size_t c = 0; c < moves.size(); ++c) {
    const double both = most + (c == mover ? std::ranges::max(moves) : moves[c]);
    losses_[c] = both + (both + reach) * rounding + kUnderflow;
  }
}

}  // namespace nucleate::sparse
