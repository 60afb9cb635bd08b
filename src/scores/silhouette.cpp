// The rows are taken cluster by cluster. So each one meets the clusters one after another, and need
// only keep a running sum and the least mean so far.

#include <algorithm>
#include <array>
#include <limits>

#include "backend/gpu_memory.hpp"
#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "core/chained_sum.hpp"
#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "core/unit_length.hpp"
#include "core/validation.hpp"
#include "kmedoids/metric_input.hpp"
#include "nucleate/assign.hpp"
#include "nucleate/kmedoids.hpp"
#include "nucleate/scores.hpp"
#include "scores/members.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kTileCols = 256;
constexpr std::size_t kShortTileRows = 128;

template <class T>
double sum_of(const T* values, std::size_t count) {
  return chained_sum(count, [&](std::size_t i) { return static_cast<double>(values[i]); });
}

/// Returns whether each has a direction.
template <class T>
bool normalise_rows(Matrix& rows) {
  bool have_directions = true;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    T* values = mutable_row_of<T>(rows, row);
    have_directions &= normalise(values, rows.cols(), values) > 0;
  }
  return have_directions;
}

/// Rows and columns are places in `Members::rows`.
class Tallies {
 public:
  explicit Tallies(const Members& members) : members_(members), tallies_(members.rows.size()) {
    if (members.can_be_scored()) return;
    reject("a silhouette needs from 2 to n - 1 clusters, but there are ", members.ends.size(),
           " in ", members.rows.size(), " rows");
  }

  /// Takes a row's distances to its next columns, which are of one cluster and stop before `end`.
  void add_sum(std::size_t row, double sum, std::size_t end) {
    Tally& tally = tallies_[row];
    const std::size_t cluster = members_.clusters[end - 1];
    if (cluster == members_.clusters[row]) {
      tally.own += sum;
    } else if (end < members_.ends[cluster]) {
      tally.running += sum;
    } else {
      tally.nearest = std::min(tally.nearest,
                               (tally.running + sum) / static_cast<double>(members_.size(cluster)));
      tally.running = 0;
    }
  }

  /// Takes them one by one, for columns of any clusters.
  template <class T>
  void add(std::size_t row, T* distances, Range cols) {
    if (row >= cols.begin && row < cols.end) distances[row - cols.begin] = 0;
    for (std::size_t first = cols.begin; first < cols.end;) {
      const std::size_t end = std::min(members_.ends[members_.clusters[first]], cols.end);
      add_sum(row, sum_of(distances + (first - cols.begin), end - first), end);
      first = end;
    }
  }

  double mean() const {
    double sum = 0;
    for (std::size_t row = 0; row < tallies_.size(); ++row) {
      const std::size_t others = members_.size(members_.clusters[row]) - 1;
      if (others == 0) continue;
      const double own = tallies_[row].own / static_cast<double>(others);
      const double nearest = tallies_[row].nearest;
      sum += own == nearest ? 0 : (nearest - own) / std::max(own, nearest);
    }
    return sum / static_cast<double>(tallies_.size());
  }

 private:
  struct Tally {
    double own = 0;
    double running = 0;
    double nearest = std::numeric_limits<double>::infinity();
  };

  const Members& members_;
  std::vector<Tally> tallies_;
};

/// Measures each pair once, and credits both rows. The order of every sum is fixed.
template <class T>
class PairScan {
 public:
  PairScan(MatrixView sorted, const Distance& distance, const Members& members, Workers& workers)
      : sorted_(sorted),
        distance_(distance),
        members_(members),
        workers_(workers),
        tallies_(members),
        tile_rows_(sorted.rows() < 4096 ? kShortTileRows : 480),
        tiles_(workers.count() * tile_rows_ * kTileCols) {}

  double run() {
    const std::size_t rows = sorted_.rows();
    for (std::size_t first = 0; first < rows; first += kTileCols) {
      workers_.report({"scoring", first * first / rows, rows});
      const Range cols{first, std::min(first + kTileCols, rows), 0};
      // The diagonal tile follows the others, in strips.
      std::vector<std::vector<Run>> runs(ceil_div(first, tile_rows_));
      const Loop loop{runs.size() + ceil_div(cols.size(), kShortTileRows),
                      tile_rows_ * kTileCols * (sorted_.cols() / 8 + 2)};
      workers_.for_ranges(loop, [&](Range tiles) {
        for (std::size_t tile = tiles.begin; tile < tiles.end; ++tile) {
          if (tile < runs.size()) {
            const std::size_t end = std::min((tile + 1) * tile_rows_, first);
            runs[tile] = scan({tile * tile_rows_, end, tiles.worker}, cols);
            continue;
          }
          const std::size_t offset = (tile - runs.size()) * kShortTileRows;
          measure({first + offset, std::min(first + offset + kShortTileRows, cols.end), 0}, cols,
                  &diagonal_[offset * cols.size()]);
        }
      });
      for (std::size_t col = cols.begin; col < cols.end; ++col) {
        for (const std::vector<Run>& tile : runs) {
          for (const Run& run : tile) tallies_.add_sum(col, run.sums[col - first], run.end);
        }
        tallies_.add(col, &diagonal_[(col - first) * cols.size()], cols);
      }
    }
    return tallies_.mean();
  }

 private:
  /// Each column's sum over some rows of one cluster.
  struct Run {
    std::size_t end;
    std::array<double, kTileCols> sums;
  };

  void measure(Range rows, Range cols, T* tile) const {
    const std::span out(tile, rows.size() * cols.size());
    const MatrixView left = slice(sorted_, rows.begin, rows.size());
    const MatrixView right = slice(sorted_, cols.begin, cols.size());
    const Execution alone{"cpu", 1};
    if (distance_.metric == Metric::sqeuclidean) {
      transform(left, right, out, alone);
      for (T& distance : out) distance *= distance;
      return;
    }
    medoid_distances(left, right, distance_, out, alone);
  }

  std::vector<Run> scan(Range rows, Range cols) {
    T* tile = &tiles_[rows.worker * tile_rows_ * kTileCols];
    measure(rows, cols, tile);
    std::vector<Run> runs;
    for (std::size_t row = rows.begin; row < rows.end; ++row, tile += cols.size()) {
      tallies_.add(row, tile, cols);
      if (runs.empty() || members_.clusters[row] != members_.clusters[row - 1]) runs.emplace_back();
      runs.back().end = row + 1;
      double* __restrict sums = runs.back().sums.data();
      for (std::size_t i = 0; i < cols.size(); ++i) sums[i] += tile[i];
    }
    return runs;
  }

  MatrixView sorted_;
  const Distance& distance_;
  const Members& members_;
  Workers& workers_;
  Tallies tallies_;
  std::size_t tile_rows_;  ///< Few rows need short tiles to keep the threads busy.
  Buffer<T> tiles_;
  Buffer<T> diagonal_{kTileCols * kTileCols};
};

}  // namespace

double silhouette_score(MatrixView points, std::span<const std::int32_t> labels,
                        const SilhouetteOptions& options) {
  Workers workers(options.execution);
  check_shape(points, kPointsName);
  const OnHost on_host(points);
  points = on_host;
  const Metric metric = options.distance.metric;
  Matrix copy;
  points = plain_if_small(points, options.execution.max_memory, copy, workers);
  check_points(points, metric, /*is_fit=*/true, workers);
  Distance distance =
      options.distance.ranges.empty() ? fit_distance(points, metric, {}) : options.distance;
  const Members members(labels, points.rows(), options.sample_size, options.seed);
  Matrix sorted = gather_rows(points, members.rows);
  // Distances between floats, and their squares, can need a double's range.
  const auto [smallest, largest] = magnitudes_of(sorted, workers);
  const bool is_extreme = smallest < 0x1p-30 || largest > 0x1p40;
  if (is_extreme && metric != Metric::cosine)
    return PairScan<double>(sorted, distance, members, workers).run();
  return with_element_type(points.type(), [&]<class T>(T) {
    // 1 - cos is half the squared distance between unit rows, and a silhouette has no scale.
    if (metric == Metric::cosine && normalise_rows<T>(sorted))
      distance.metric = Metric::sqeuclidean;
    return PairScan<T>(sorted, distance, members, workers).run();
  });
}

double silhouette_score(const CostMatrix& costs, std::span<const std::int32_t> labels,
                        const Execution& execution) {
  Workers workers(execution);
  check_shape(costs);
  const std::size_t rows = costs.clients();
  if (costs.sites() != rows)
    reject("the distances must be square, but are ", rows, " x ", costs.sites());
  const Members members(labels, rows);
  Tallies tallies(members);
  const Buffer<double> tile(rows * std::min(kTileCols, rows));
  for (std::size_t first = 0; first < rows; first += kTileCols) {
    workers.report({"scoring", first, rows});
    const Range cols{first, std::min(first + kTileCols, rows), 0};
    medoid_distances(costs, std::span(members.rows).subspan(first, cols.size()),
                     std::span(tile.data(), rows * cols.size()), {"cpu", execution.n_threads});
    for (std::size_t row = 0; row < rows; ++row)
      tallies.add(row, &tile[members.rows[row] * cols.size()], cols);
  }
  return tallies.mean();
}

}  // namespace nucleate
