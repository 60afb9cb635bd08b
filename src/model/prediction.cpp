#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "nucleate/assign.hpp"
#include "nucleate/kmedoids.hpp"
#include "nucleate/model.hpp"

namespace nucleate {
namespace {

using Labels = std::vector<std::int32_t>;
using Indices = std::vector<std::size_t>;

Labels nearest(const Model& model, MatrixView points, MatrixView centers,
               const Execution& execution) {
  if (model.medoids.empty()) return predict(points, centers, execution, model.distance.metric);
  return nearest_medoids(points, centers, model.distance, {}, execution).labels;
}

Matrix with_columns(MatrixView matrix, const Indices& cols) {
  Matrix part(matrix.type(), matrix.rows(), cols.size());
  with_element_type(matrix.type(), [&]<class T>(T) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      const T* values = fetch_row<T>(matrix, row);
      std::ranges::transform(cols, mutable_row_of<T>(part, row),
                             [&](std::size_t col) { return values[col]; });
    }
  });
  return part;
}

/// The rows with the same blanks are one query, without those columns.
Labels nearest_despite_blanks(const Model& model, MatrixView points, const Execution& execution) {
  std::map<Indices, Indices> rows_by_columns;
  Indices present;
  for (std::size_t row = 0; row < points.rows(); ++row) {
    present.clear();
    const MatrixView values(fetch_row(points, row), points.type(), 1, points.cols());
    for (std::size_t col = 0; col < points.cols(); ++col) {
      if (!std::isnan(values(0, col))) present.push_back(col);
    }
    rows_by_columns[present].push_back(row);
  }
  Labels labels(points.rows(), kNoCluster);
  for (const auto& [cols, rows] : rows_by_columns) {
    if (cols.empty() || (model.distance.metric == Metric::haversine && cols.size() == 1)) continue;
    const Labels own = nearest(model, with_columns(gather_rows(points, rows), cols),
                               with_columns(model.centers, cols), execution);
    for (std::size_t i = 0; i < rows.size(); ++i) labels[rows[i]] = own[i];
  }
  return labels;
}

}  // namespace

Labels predict(const Model& model, MatrixView points, bool has_blanks, const Execution& execution) {
  if (points.cols() != model.columns.positions.size()) {
    reject("there are ", points.cols(), " columns, but the model has ",
           model.columns.positions.size());
  }
  if (points.gpu()) reject("a model takes rows on the host");
  if (model.centers.rows() == 0) {
    const Matrix copy = points.is_plain() ? Matrix() : Matrix(points.type(), points);
    const CostMatrix costs(points.is_plain() ? points : copy.view());
    return nearest_medoids(costs, model.medoids, {}, execution).labels;
  }
  std::optional<ScaledRows> scaled;
  if (!model.scaling.offsets.empty()) points = scaled.emplace(points, model.scaling);
  if (has_blanks && model.distance.metric != Metric::gower)
    return nearest_despite_blanks(model, points, execution);
  return nearest(model, points, model.centers, execution);
}

}  // namespace nucleate
