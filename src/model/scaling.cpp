#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/rows/column_ranges.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "distributed/share.hpp"
#include "nucleate/model.hpp"

namespace nucleate {
namespace {

void check_width(const Scaling& scaling, std::size_t cols) {
  if (cols != scaling.offsets.size() || cols != scaling.scales.size()) {
    reject("there are ", cols, " columns, but the scaling is for ", scaling.offsets.size());
  }
}

/// `rows` are plain, and may lie at `out`.
template <class Change>
void write_changed(const Scaling& scaling, MatrixView rows, void* out, const Change& change) {
  with_element_type(rows.type(), [&]<class T>(T) {
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const T* values = row_of<T>(rows, row);
      T* changed = static_cast<T*>(out) + row * rows.cols();
      for (std::size_t col = 0; col < rows.cols(); ++col) {
        changed[col] =
            static_cast<T>(change(values[col], scaling.offsets[col], scaling.scales[col]));
      }
    }
  });
}

/// Each column's mean of a term that is not negative. The sums are exact, so that it does not
/// matter how the rows are spread.
template <class Term>
std::vector<double> column_means(MatrixView points, const Peers& peers, const Term& term) {
  std::vector<ExactSum> sums(points.cols());
  for_each_value(points, [&](auto, auto col, double x) { sums[col].add(term(col, x)); });
  peers.add_up(sums);
  std::vector<double> means(sums.size());
  const auto rows = static_cast<double>(peers.all_rows(points.rows()));
  std::ranges::transform(sums, means.begin(),
                         [&](const ExactSum& sum) { return sum.value() / rows; });
  return means;
}

Scaling fit_share(MatrixView points, Scaling::Kind kind, const Peers& peers) {
  check_shape(points, kPointsName, peers);
  check_not_too_large(points, magnitudes_of(points), kPointsName);
  Scaling scaling;
  for (const auto [low, high] : column_ranges(points, peers)) {
    scaling.offsets.push_back(low);
    scaling.scales.push_back(high - low);
  }
  if (kind == Scaling::Kind::standard) {
    // From the lowest value, so that a constant column's deviation is exactly zero.
    const auto shifted = [&](std::size_t col, double x) { return x - scaling.offsets[col]; };
    std::ranges::transform(scaling.offsets, column_means(points, peers, shifted),
                           scaling.offsets.begin(), std::plus{});
    scaling.scales = column_means(points, peers, [&](std::size_t col, double x) {
      return shifted(col, x) * shifted(col, x);
    });
    for (double& scale : scaling.scales) scale = std::sqrt(scale);
  }
  std::ranges::replace(scaling.scales, 0.0, 1.0);
  return scaling;
}

}  // namespace

Scaling Scaling::fit(MatrixView points, Kind kind, const Communicator* communicator) {
  Scaling scaling;
  if (kind == Kind::none) return scaling;
  Peers::together(communicator, [&](Peers peers) {
    const Share share(points, {}, peers);
    scaling = fit_share(share.points(), kind, share.peers());
  });
  return scaling;
}

Matrix Scaling::apply(MatrixView points) const {
  if (offsets.empty()) return {points.type(), points};
  return {points.type(), ScaledRows(points, *this)};
}

Matrix Scaling::undo(MatrixView scaled) const {
  Matrix result(scaled.type(), scaled);
  if (offsets.empty()) return result;
  check_width(*this, scaled.cols());
  write_changed(*this, result, result.data(),
                [](double x, double offset, double scale) { return x * scale + offset; });
  return result;
}

ScaledRows::ScaledRows(MatrixView points, const Scaling& scaling)
    : RowReader(points.type(), points.rows(), points.cols(), stored_bytes_of(points)),
      points_(points),
      scaling_(scaling) {
  check_width(scaling, points.cols());
}

const void* ScaledRows::read(std::size_t first, std::size_t count, void* room) const {
  write_changed(scaling_, plain_rows(slice(points_, first, count), room), room,
                [](double x, double offset, double scale) { return (x - offset) / scale; });
  return room;
}

void ScaledRows::prefetch(std::size_t row) const { prefetch_row(points_, row); }

}  // namespace nucleate
