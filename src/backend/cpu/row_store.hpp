// A job's rows as the kernels want them: in blocks of the working type T, with their codes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "backend/cpu/plan.hpp"
#include "backend/cpu/tree/box_tree.hpp"
#include "backend/session.hpp"

namespace nucleate::cpu {

/// Whether a scan will look at every row, and so can fill the cache of codes.
enum class Coverage { all_rows, some_rows };

template <class T>
class RowStore {
 public:
  /// For a fit, checks every row. For a query, each block is checked when it is first read.
  RowStore(const Job& job, const Kernels& kernels, Workers& workers, const Overrides& overrides);

  const Job& job() const { return job_; }
  Workers& workers() const { return workers_; }
  const Costs& costs() const { return costs_; }
  const Plan& plan() const { return plan_; }
  const Space<T>& space() const { return space_; }
  const Kernels& kernels() const { return kernels_; }
  const TypedKernels<T>& screens() const;
  const ExactKernels<T>& exact() const { return exact_kernels<T>(kernels_); }
  // Of a fit.
  const SumFormat& sum_format() const { return *sum_format_; }
  const BoxTree& tree();
  const Workspace& workspace(std::size_t worker);

  /// A query's first step: checks the centres, and takes the bounds' unit from them.
  void admit_centers(MatrixView centers);

  /// For a query that reads the rows by other means than these.
  void check_rows();

  /// Visits every row, in parallel.
  void for_blocks(std::size_t cycles_per_row, const std::function<void(Range, RowBlock<T>)>& body);
  /// Likewise, with all that a screen needs. Returns the sum of the tallies.
  Tally scan(Method method, const Centers<T>& centers, Coverage coverage,
             const std::function<Tally(Range, const Scan<T>&)>& body,
             std::size_t more_cycles_per_row = 0);
  /// A scan of no rows, for packing centres.
  Scan<T> empty_scan(Method method, const Centers<T>& centers, std::size_t worker);
  /// Assigns a few rows from all over the data, only to see how well the codes screen them.
  Tally try_codes(const Centers<T>& centers);
  /// Must come before any use of codes or products.
  void choose_origin();

 private:
  /// `count` rows from `first` on, `step` apart.
  RowBlock<T> read(std::size_t first, std::size_t count, std::size_t step, std::size_t worker);
  /// The most rows in a block that takes this long for each.
  std::size_t block_rows(std::size_t cycles_per_row) const;
  void set_unit(Magnitudes magnitudes);

  Job job_;
  const Kernels& kernels_;
  Workers& workers_;
  Costs costs_;
  std::optional<SumFormat> sum_format_;
  Plan plan_;
  Space<T> space_;
  std::vector<T> origin_;
  std::vector<Workspace> workspaces_;
  std::optional<BoxTree> tree_;
  Buffer<std::byte> codes_;
  bool codes_filled_ = false;
  bool rows_checked_ = false;
  /// The share of the rows that the last scan of some asked for.
  double demand_ = 1;
};

}  // namespace nucleate::cpu
