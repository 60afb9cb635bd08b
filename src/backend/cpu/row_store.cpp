#include "backend/cpu/row_store.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>

#include "backend/cpu/rounding.hpp"
#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate::cpu {
namespace {

/// The rows of a block that a kernel has asked for.
template <class T>
struct Demand {
  MatrixView rows;
  T* room;  ///< Null if all have been read.
  std::size_t count = 0;

  static void supply(void* context, std::uint32_t row) {
    auto& self = *static_cast<Demand*>(context);
    ++self.count;
    if (self.room != nullptr) convert_row(self.rows, row, self.room + row * self.rows.cols());
  }
};

/// Ranges are multiples of this, so that most rows are scored in whole tiles.
std::size_t tile_rows_of(Method method) {
  if (method == Method::pairs) return 2;
  if (method == Method::float_panels) return 20;
  return method == Method::code_panels ? 10 : kMaxTileRows;
}

}  // namespace

template <class T>
RowStore<T>::RowStore(const Job& job, const Kernels& kernels, Workers& workers,
                      const Overrides& overrides)
    : job_(job), kernels_(kernels), workers_(workers), costs_(job, kernels) {
  const std::size_t cols = job.points.cols();
  space_ = {.cols = cols,
            .unit = 1,
            .serial = rounding_for<float>(cols, cols),
            .parallel = rounding_for<T>(cols / 16, cols),
            .origin = nullptr};
  std::size_t sum_bytes = 0;
  if (job.purpose == Purpose::fit) {
    const Magnitudes found = magnitudes_of(job.points, workers);
    if (!job.is_derived) check_values(job.points, found, kPointsName);
    rows_checked_ = true;
    set_unit(found);
    sum_format_ = sum_format_of(job, found);
    sum_bytes = sum_format_->record_size() * job.n_clusters * sizeof(double);
  }
  plan_ = make_plan(job, kernels, sum_bytes, workers.count(), overrides);
  workers.limit(plan_.threads);
  workspaces_.resize(workers.count());
}

template <class T>
const TypedKernels<T>& RowStore<T>::screens() const {
  if constexpr (std::is_same_v<T, float>) {
    return kernels_.screen_floats;
  } else {
    return kernels_.screen_doubles;
  }
}

template <class T>
const Workspace& RowStore<T>::workspace(std::size_t worker) {
  if (workspaces_[worker].empty()) workspaces_[worker] = Workspace(plan_.workspace);
  return workspaces_[worker];
}

template <class T>
const BoxTree& RowStore<T>::tree() {
  if (!tree_) tree_.emplace(job_.points, kernels_, plan_.node_rows, workers_);
  return *tree_;
}

template <class T>
void RowStore<T>::check_rows() {
  for_blocks(space_.cols, [](Range, RowBlock<T>) {});
}

template <class T>
void RowStore<T>::set_unit(Magnitudes magnitudes) {
  // The largest value goes to 2^40, which leaves a float's range room above and more below.
  // Derived rows can all be tiny, but the bounds must still allow for the reference's underflow.
  if (std::is_same_v<T, double> && magnitudes.largest > 0) {
    space_.unit = std::ldexp(T{1}, 40 - std::ilogb(std::max(magnitudes.largest, 1 / kMaxValue)));
  }
}

template <class T>
void RowStore<T>::admit_centers(MatrixView centers) {
  const Magnitudes found = magnitudes_of(centers, workers_);
  if (!job_.is_derived) check_values(centers, found, kCentersName);
  set_unit(found);
}

template <class T>
void RowStore<T>::choose_origin() {
  if (!origin_.empty()) return;
  // Any point would do, and the nearer the rows are to it, the less their codes lose.
  constexpr std::size_t kSample = 256;
  const std::size_t count = std::min(kSample, job_.points.rows());
  origin_.resize(space_.cols);
  std::vector<T> row(space_.cols);
  const T share = T{1} / static_cast<T>(count);
  for (std::size_t i = 0; i < count; ++i) {
    convert_row(job_.points, i * job_.points.rows() / count, row.data());
    for (std::size_t col = 0; col < space_.cols; ++col) origin_[col] += row[col] * share;
  }
  space_.origin = origin_.data();
}

template <class T>
RowBlock<T> RowStore<T>::read(std::size_t first, std::size_t count, std::size_t step,
                              std::size_t worker) {
  const MatrixView points = job_.points;
  RowBlock<T> block{};
  if (points.type() == kElementType<T> && points.is_plain()) {
    block = {row_of<T>(points, first), points.stride() * step, count};
  } else if (points.type() == kElementType<T> && step == 1) {
    const MatrixView rows = plain_rows(slice(points, first, count), workspace(worker).converted());
    block = {row_of<T>(rows, 0), points.cols(), count};
  } else {
    T* converted = static_cast<T*>(workspace(worker).converted());
    for (std::size_t i = 0; i < count; ++i) {
      convert_row(points, first + i * step, converted + i * points.cols());
    }
    block = {converted, points.cols(), count};
  }
  if (!rows_checked_) {
    const MatrixView values(block.values, kElementType<T>, count, points.cols(), block.stride);
    check_not_too_large(points, magnitudes_of(values), kPointsName);
  }
  return block;
}

template <class T>
std::size_t RowStore<T>::block_rows(std::size_t cycles_per_row) const {
  // A block that is checked or converted first should still be in the cache when it is used.
  constexpr std::size_t kCachedBytes = 256 << 10;
  const bool is_read_twice = !rows_checked_ || !job_.points.is_plain();
  if (!is_read_twice || cycles_per_row >= 2 * space_.cols) return plan_.workspace.block_rows;
  return std::min(
      plan_.workspace.block_rows,
      rows_per_run(job_.points, kCachedBytes * size_of(job_.points.type()) / sizeof(T)));
}

template <class T>
void RowStore<T>::for_blocks(std::size_t cycles_per_row,
                             const std::function<void(Range, RowBlock<T>)>& body) {
  workers_.for_ranges(
      {job_.points.rows(), cycles_per_row, block_rows(cycles_per_row)},
      [&](Range rows) { body(rows, read(rows.begin, rows.size(), 1, rows.worker)); });
  rows_checked_ = true;
}

template <class T>
Scan<T> RowStore<T>::empty_scan(Method method, const Centers<T>& centers, std::size_t worker) {
  return {.method = method,
          .space = space_,
          .rows = {},
          .codes = {.cache = nullptr, .filled = false, .row_bytes = plan_.code_sizes.row_bytes},
          .centers = centers,
          .scratch = workspace(worker).scratch()};
}

template <class T>
Tally RowStore<T>::scan(Method method, const Centers<T>& centers, Coverage coverage,
                        const std::function<Tally(Range, const Scan<T>&)>& body,
                        std::size_t more_cycles_per_row) {
  const std::size_t code_bytes = plan_.code_sizes.row_bytes;
  const bool cached = method == Method::code_panels && plan_.cache_codes &&
                      (codes_filled_ || coverage == Coverage::all_rows);
  if (cached && codes_.empty()) codes_ = Buffer<std::byte>(job_.points.rows() * code_bytes);

  // Bounds settle most rows unread, so those that are not plain are read as they are asked for.
  const bool is_asked = coverage == Coverage::some_rows && !job_.points.is_plain();
  const bool reads_singly = is_asked && demand_ < (favours_runs(job_.points) ? 0.05 : 0.2);
  std::atomic<std::size_t> asked = 0;
  std::vector<Tally> tallies(workers_.count());
  const std::size_t cycles = costs_.row(method, centers.count) + more_cycles_per_row;
  // A range of less than a whole tile reads all the centres for a few rows.
  const std::size_t most_rows = block_rows(cycles);
  const std::size_t tile = std::min(tile_rows_of(method), most_rows);
  const Loop loop{ceil_div(job_.points.rows(), tile), tile * cycles, most_rows / tile};
  workers_.for_ranges(loop, [&](Range tiles) {
    const Range rows{tiles.begin * tile, std::min(tiles.end * tile, job_.points.rows()),
                     tiles.worker};
    Scan<T> scan = empty_scan(method, centers, rows.worker);
    T* room = reads_singly ? static_cast<T*>(workspace(rows.worker).converted()) : nullptr;
    scan.rows = reads_singly ? RowBlock<T>{room, space_.cols, rows.size()}
                             : read(rows.begin, rows.size(), 1, rows.worker);
    Demand<T> demand{slice(job_.points, rows.begin, rows.size()), room};
    if (is_asked) scan.supplier = {Demand<T>::supply, &demand};
    if (cached) scan.codes = {codes_.data() + rows.begin * code_bytes, codes_filled_, code_bytes};
    tallies[rows.worker] = tallies[rows.worker] + body(rows, scan);
    if (is_asked) asked += demand.count;
  });
  rows_checked_ = true;
  demand_ = is_asked ? static_cast<double>(asked) / static_cast<double>(job_.points.rows()) : 1;
  codes_filled_ = codes_filled_ || cached;
  return std::ranges::fold_left(tallies, Tally{}, std::plus{});
}

template <class T>
Tally RowStore<T>::try_codes(const Centers<T>& centers) {
  const std::size_t rows = job_.points.rows();
  const std::size_t count = std::min({std::size_t{32}, rows, plan_.workspace.block_rows});
  Scan<T> scan = empty_scan(Method::code_panels, centers, 0);
  scan.rows = read(rows / count / 2, count, rows / count, 0);
  std::vector<std::int32_t> labels(count, -1);
  return screens().assign(scan, Bounds{}, labels.data());
}

template class RowStore<float>;
template class RowStore<double>;

}  // namespace nucleate::cpu
