// The back end seam: a few coarse operations on rows that stay resident. Algorithms call nothing
// else. Every result is defined by the reference distance and by exact or integer sums, so all back
// ends give the same bytes; how they get there (codes, bounds, threads) is private to them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backend/center_move.hpp"
#include "backend/far_rows.hpp"
#include "backend/seed_distances.hpp"
#include "core/cluster_sums.hpp"
#include "core/exact_sum.hpp"
#include "core/limits.hpp"
#include "core/mass.hpp"
#include "core/typed_rows.hpp"
#include "core/weights.hpp"
#include "core/workers.hpp"
#include "nucleate/matrix.hpp"

namespace nucleate {

/// The size of the sample that scores candidates once there are `seeds`: enough to put some dozens
/// of its rows within each candidate's reach.
constexpr std::size_t seed_sample_size(std::size_t seeds) { return 1024 + 72 * seeds; }

/// Candidates for seeds are held as dense rows, which for sparse points are far larger than these.
inline std::size_t most_seed_candidates(MatrixView points) {
  if (!is_sparse(points)) return kMaxSeedBatch;
  return std::clamp<std::size_t>((32 << 20) / row_bytes_of(points), 32, 256);
}

enum class Purpose {
  fit,    ///< Many passes. The rows are checked on opening, and `assign` keeps sums.
  query,  ///< One pass. The rows and the centres are checked as they are first read.
};

/// What a session is opened for. It refers to the points and the weights, which must outlive it.
struct Job {
  MatrixView points;
  const Weights& weights;
  Purpose purpose;
  std::size_t n_clusters;
  /// Of every matrix passed in later, whose rows must be adjacent. For a fit it is the type of the
  /// points; for a query it may be wider.
  ElementType center_type;
  std::size_t max_memory;
  /// Labels that the caller wants as its result do not count against `max_memory`.
  bool discards_labels = false;
  /// The part of `max_memory` that the caller has taken.
  std::size_t held_bytes = 0;
  /// Whether the rows or centres come from rows that were checked, and so may all be tiny.
  bool is_derived = false;
  /// Whether the rows have unit length, and the centres are to keep it. Back ends need not care.
  bool is_spherical = false;
  /// Above 1, the query is for `rank`.
  std::size_t top = 1;
  /// The ranks that hold the other rows. Back ends see one rank's job, which has none.
  Peers peers = {};
  /// For such a job: that of all the rows.
  const SumFormat* sum_format = nullptr;

  std::size_t all_rows() const { return peers.all_rows(points.rows()); }
};

/// For back ends, which have `found` the range of a fit's values.
inline SumFormat sum_format_of(const Job& job, Magnitudes found) {
  if (job.sum_format != nullptr) return *job.sum_format;
  return {job.points, found, job.weights, job.points.rows()};
}

using GoesOn = std::function<bool(std::span<const CenterMove>)>;

class Session {
 public:
  virtual ~Session() = default;

  virtual std::string_view device() const = 0;
  /// Some of the points, on the host. They may be on the device, so algorithms read them by this
  /// alone.
  virtual Matrix rows(std::span<const std::size_t> rows) = 0;

  // Seeding.

  /// Adds to the seeds. `assign` forgets them.
  virtual void add_seeds(MatrixView seeds) = 0;
  /// Squared, to the nearest seed.
  virtual const SeedDistances& seed_distances() const = 0;
  /// The part of the sample's mass that each candidate alone would remove as a seed.
  virtual std::vector<std::uint64_t> gains(MatrixView candidates,
                                           std::span<const SampledRow> sample) = 0;

  // Assignment.

  /// Labels each row with its nearest centre, and moves it between the `sums` if that changed.
  virtual void assign(MatrixView centers) = 0;
  /// For a device on which a pass costs less than the trip of its sums and centres. After
  /// `assign(centers)`, it may move the centres to their means and assign again, for as long as
  /// `goes_on` approves of each move. Then it brings both matrices up to date.
  virtual void run_ahead(Matrix& /*centers*/, Matrix& /*previous*/, const GoesOn& /*goes_on*/) {}
  /// A fit's sums under the current labels. A caller that edits them must undo the edit.
  virtual ClusterSums& sums() = 0;
  virtual std::span<const std::int32_t> labels() = 0;
  /// Hands over the labels. The next `assign` starts afresh.
  virtual std::vector<std::int32_t> take_labels() = 0;
  /// This and the other outputs by pointer may be on the host, or beside the points.
  virtual void write_labels(std::int32_t* out) { std::ranges::copy(labels(), out); }

  // Measurements from each row to its labelled centre.

  virtual ExactSum loss(MatrixView centers) = 0;
  virtual FarRows farthest(MatrixView centers, std::size_t count) = 0;
  /// Euclidean.
  virtual void write_distances(MatrixView centers, double* out) = 0;

  // Measurements that need no labels.

  /// The loss with the one row of `point` as everyone's centre.
  virtual ExactSum loss_about(MatrixView point) = 0;
  /// Writes the Euclidean distance of every row to every centre, row by row. Alone among these
  /// results, it may differ between back ends, by the rounding of `center_type`.
  virtual void all_distances(MatrixView centers, void* out, ElementType out_type) = 0;
  /// Writes each row's `Job::top` nearest centres in order, and their Euclidean distances. Only the
  /// back ends on the host have it.
  virtual void rank(MatrixView centers, std::int32_t* labels, double* distances);
};

/// For back ends: a query's centres are checked when they come.
void check_centers(const Job& job, MatrixView centers);

/// `name` is a device, as in `Execution`. The workers must outlive the session.
std::unique_ptr<Session> open_session(const Job& job, std::string_view name, Workers& workers);

}  // namespace nucleate
