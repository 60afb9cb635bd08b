#include "core/validation.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

void check_shape(MatrixView matrix, std::string_view name, const Peers& peers) {
  const std::size_t rows = peers.all_rows(matrix.rows());
  if (rows == 0) reject("there are no rows in ", name);
  if (matrix.cols() == 0) reject("there are no columns in ", name);
  if (rows > kMaxRows || matrix.cols() > kMaxCols) {
    reject("the shape of ", name, " is ", rows, " x ", matrix.cols(), "; the limit is ", kMaxRows,
           " x ", kMaxCols);
  }
  if (matrix.rows() > 0 && matrix.is_plain() && matrix.data() == nullptr)
    reject("the pointer to ", name, " is null");
  if (matrix.gpu() && !matrix.is_plain()) reject("only a plain matrix can be on a GPU");
  if (matrix.gpu() && name != kPointsName) reject(name, " must be in the host's memory");
  if (matrix.stride() < matrix.cols()) {
    reject("the stride of ", name, " is ", matrix.stride(), ", less than its ", matrix.cols(),
           " columns");
  }
}

void check_against_centers(MatrixView points, MatrixView centers) {
  check_shape(points, kPointsName);
  check_shape(centers, kCentersName);
  if (points.cols() != centers.cols()) {
    reject("the data has ", points.cols(), " columns but the centres have ", centers.cols());
  }
  if (centers.rows() > kMaxClusters) {
    reject("there are ", centers.rows(), " centres; the limit is ", kMaxClusters);
  }
}

void check_output_size(std::size_t size, std::size_t rows, std::size_t centers) {
  if (size / centers != rows || size % centers != 0) {
    reject("the output holds ", size, " values, not ", rows, " x ", centers);
  }
}

void check_client_count(std::size_t rows) {
  if (rows > kMaxClients)
    reject("there are ", rows, " rows; the limit for medoids is ", kMaxClients);
}

void check_cluster_count(std::size_t clusters, std::size_t rows) {
  if (clusters == 0 || clusters > kMaxClusters) {
    reject("n_clusters must be 1 to ", kMaxClusters, ", not ", clusters);
  }
  if (clusters > rows) {
    reject("n_samples=", rows, " should be >= n_clusters=", clusters,
           ": there are more clusters than rows");
  }
}

void check_not_too_large(MatrixView matrix, Magnitudes found, std::string_view name,
                         bool allows_nan) {
  if (found.largest <= kMaxValue) return;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    if (magnitudes_of(slice(matrix, row, 1)).largest <= kMaxValue) continue;
    const MatrixView values(fetch_row(matrix, row), matrix.type(), 1, matrix.cols());
    for (std::size_t col = 0; col < matrix.cols(); ++col) {
      const double value = values(0, col);
      if (std::abs(value) <= kMaxValue || (allows_nan && std::isnan(value))) continue;
      const auto place =
          concat(" at row ", row, ", column ", col, " of ", name, " (counting from 0)");
      if (std::isnan(value)) reject("there is a NaN", place);
      if (std::isinf(value)) reject("there is an infinity", place);
      reject("the value ", value, place, " exceeds the limit of ", kMaxValue, "; rescale the data");
    }
  }
}

void check_values(MatrixView matrix, Magnitudes found, std::string_view name) {
  check_not_too_large(matrix, found, name);
  if (found.largest > 0 && found.largest < 1 / kMaxValue) {
    reject("every value in ", name, " is below ", 1 / kMaxValue,
           ", so squared distances could underflow; rescale the data");
  }
}

Magnitudes checked_magnitudes(MatrixView points, bool checks_scale, const Peers& peers,
                              Workers& workers, bool allows_nan) {
  const Magnitudes own = magnitudes_of(points, workers);
  check_not_too_large(points, own, kPointsName, allows_nan);
  const Magnitudes all = peers.merged(own);
  if (checks_scale) check_values(points, all, kPointsName);
  return all;
}

}  // namespace nucleate
