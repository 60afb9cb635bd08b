#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "nucleate/matrix.hpp"

namespace nucleate {

/// The cost of serving client i from site j, for every i and j. In k-medoids, rows are both. Costs
/// must not be negative, and need not be symmetric. Stored ones are read in place.
class CostMatrix {
 public:
  enum class Layout { by_client, by_site, condensed, computed };
  using Function = std::function<double(std::size_t client, std::size_t site)>;

  /// The cost is `values(i, j)`.
  explicit CostMatrix(MatrixView values)
      : CostMatrix(Layout::by_client, values.rows(), values.cols(), values) {}
  /// The cost is `values(j, i)`: a matrix in column-major order.
  static CostMatrix transposed(MatrixView values) {
    return {Layout::by_site, values.cols(), values.rows(), values};
  }
  /// The one row of `values` is the upper triangle, row by row, as SciPy's `pdist` gives it.
  /// Rejects a length that no triangle has.
  static CostMatrix condensed(MatrixView values);
  /// `cost` is called on the calling thread, and must always give a pair the same value.
  static CostMatrix computed(std::size_t clients, std::size_t sites, Function cost) {
    return {Layout::computed, clients, sites, {}, std::move(cost)};
  }

  Layout layout() const { return layout_; }
  std::size_t clients() const { return clients_; }
  std::size_t sites() const { return sites_; }
  MatrixView values() const { return values_; }
  const Function& function() const { return function_; }

 private:
  CostMatrix(Layout layout, std::size_t clients, std::size_t sites, MatrixView values,
             Function function = {})
      : layout_(layout),
        clients_(clients),
        sites_(sites),
        values_(values),
        function_(std::move(function)) {}

  Layout layout_;
  std::size_t clients_;
  std::size_t sites_;
  MatrixView values_;
  Function function_;
};

}  // namespace nucleate
