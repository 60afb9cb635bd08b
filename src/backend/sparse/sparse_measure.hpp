// The reference distance of sparse rows: |c|^2, plus x (x - 2c) summed over the entries. Both sums
// run in the order of the columns, so a row is at exactly 0 from itself.
#pragma once

#include <vector>

#include "backend/cpu/kernels/kernels.hpp"
#include "core/rows/sparse_rows.hpp"
#include "core/workers.hpp"

namespace nucleate::sparse {

/// From sparse rows to some dense centres of type T.
template <class T>
class Measure {
 public:
  /// Without `kernels`, or room for a copy of the centres, it measures pair by pair.
  Measure(MatrixView points, const cpu::Kernels* kernels, std::size_t spare, Workers& workers);

  /// The centres must outlive their use. `entries` is how many will meet all of them.
  void aim_at(MatrixView centers, std::size_t entries);

  // Workers may call these at once.
  double to_one(std::size_t row, std::size_t center) const;
  /// Valid until the worker's next call.
  std::span<const double> to_all(std::size_t row, std::size_t worker);

 private:
  struct alignas(2 * kCacheLine) Desk {
    std::vector<double> values;
    std::vector<double> distances;
  };

  void measure_norms();
  void transpose();

  Entries entries_;
  ElementType type_;
  const cpu::Kernels* kernels_;
  std::size_t spare_;
  Workers& workers_;
  MatrixView centers_;
  std::vector<double> norms_;
  /// The centres column by column, so that an entry meets them all in a few vectors.
  Buffer<T> columns_;
  std::size_t capacity_ = 0;
  std::size_t stride_ = 0;  ///< 0 if they are not transposed.
  std::vector<Desk> desks_;
};

}  // namespace nucleate::sparse
