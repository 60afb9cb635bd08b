#include "nucleate/cost_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/validation.hpp"

namespace nucleate {

CostMatrix CostMatrix::condensed(MatrixView values) {
  if (values.rows() != 1) reject("a condensed matrix is one row, not ", values.rows());
  const std::size_t length = values.cols();
  const auto n = static_cast<std::size_t>((1 + std::sqrt(1 + 8 * static_cast<double>(length))) / 2);
  if (n * (n - 1) / 2 != length) {
    reject("a condensed matrix of n rows has n (n - 1) / 2 values, but this has ", length, ": ", n,
           " rows need ", n * (n - 1) / 2, " and ", n + 1, " need ", n * (n + 1) / 2);
  }
  return {Layout::condensed, n, n, values};
}

void check_shape(const CostMatrix& costs) {
  if (costs.clients() == 0 || costs.sites() == 0) {
    reject("the matrix is ", costs.clients(), " x ", costs.sites(), ": it has no values");
  }
  if (std::max(costs.clients(), costs.sites()) > kMaxClients) {
    reject("the matrix is ", costs.clients(), " x ", costs.sites(), "; the limit is ", kMaxClients,
           " each way");
  }
  const MatrixView values = costs.values();
  if (!values.is_plain()) reject("costs must be a plain matrix of float32 or float64");
  if (costs.layout() == CostMatrix::Layout::computed
          ? !costs.function()
          : values.cols() > 0 && values.data() == nullptr) {
    reject("the pointer to the costs is null");
  }
  if (values.stride() < values.cols()) {
    reject("the stride of the matrix is ", values.stride(), ", less than its ", values.cols(),
           " columns");
  }
}

}  // namespace nucleate
