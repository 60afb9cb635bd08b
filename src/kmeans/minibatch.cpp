#include "nucleate/minibatch.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "backend/gpu_memory.hpp"
#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "core/reference_distance.hpp"
#include "core/rows/picked_rows.hpp"
#include "core/rows/sparse_rows.hpp"
#include "core/validation.hpp"
#include "kmeans/means.hpp"
#include "kmeans/options.hpp"
#include "kmeans/restarts.hpp"
#include "seeding/seeding.hpp"

namespace nucleate {
namespace {

/// For the start.
KMeansOptions options_to_start(const MiniBatchOptions& options) {
  return {.n_clusters = options.n_clusters,
          .init = options.init,
          .initial_centers = options.initial_centers,
          .n_init = options.n_init == 0 && options.init == Init::random ? 3 : options.n_init,
          .max_iter = options.max_iter,
          .tol = options.tol,
          .seed = options.seed,
          .execution = options.execution};
}

class MiniBatches {
 public:
  MiniBatches(MatrixView points, const MiniBatchOptions& options, MiniBatchResult state)
      : workers_(options.execution), points_(points), options_(options), state_(std::move(state)) {
    check_shape(points, kPointsName);
    if (options.batch_size == 0) reject("batch_size must be at least 1, not 0");
    if (!(options.reassignment_ratio >= 0)) {
      reject("reassignment_ratio must not be negative, but is ", options.reassignment_ratio);
    }
    if (state_.centers.rows() == 0) {
      check_options(points, options_to_start(options));
    } else {
      check_against_centers(points, state_.centers);
      if (state_.counts.size() != state_.centers.rows()) {
        reject("there are ", state_.counts.size(), " counts for ", state_.centers.rows(),
               " centres");
      }
    }
    weights_.emplace(options.weights, points.rows());
    check_values(points, magnitudes_of(points, workers_), kPointsName);
  }

  MiniBatchResult fit() {
    points_ = plain_if_small(points_, options_.execution.max_memory, copy_, workers_);
    const std::size_t rows = points_.rows();
    const std::size_t size = std::min(options_.batch_size, rows);
    start();
    const std::size_t most_steps = std::min(options_.max_iter, kMaxRows / rows + 1) * rows / size;
    const double smoothing =
        std::min(2 * static_cast<double>(size) / static_cast<double>(rows + 1), 1.0);
    const double least_move = options_.tol == 0 ? -1 : options_.tol * column_variance();
    double lowest = std::numeric_limits<double>::infinity();
    state_.stop_reason = StopReason::max_iter;
    for (std::size_t idle = 0; state_.n_steps < most_steps;) {
      workers_.report({"iterating", state_.n_steps, most_steps});
      const Step step = take_step(draw_rows(size, Random(options_.seed).fork(state_.n_steps)));
      const double estimate = step.loss * static_cast<double>(rows) / static_cast<double>(size);
      state_.inertia = std::lerp(state_.inertia, estimate, state_.n_steps == 1 ? 1 : smoothing);
      idle = state_.inertia < lowest ? 0 : idle + 1;
      lowest = std::min(lowest, state_.inertia);
      if (step.move <= least_move ||
          (idle > 0 && idle >= options_.max_no_improvement.value_or(most_steps))) {
        state_.stop_reason = StopReason::tol;
        break;
      }
    }
    state_.n_iter = ceil_div(state_.n_steps * size, rows);
    return finish();
  }

  MiniBatchResult partial_fit() {
    if (state_.centers.rows() == 0) start();
    std::vector<std::size_t> all(points_.rows());
    std::ranges::iota(all, 0);
    state_.inertia = take_step(all).loss;
    state_.n_iter = 1;
    state_.stop_reason = StopReason::max_iter;
    return finish();
  }

 private:
  struct Step {
    double loss;  ///< Of the batch, before it.
    double move;  ///< The sum of the centres' squared moves.
  };

  Job job_for(MatrixView points, const Weights& weights, Purpose purpose) const {
    return {.points = points,
            .weights = weights,
            .purpose = purpose,
            .n_clusters = state_.counts.size(),
            .center_type = state_.centers.rows() == 0 ? points.type() : state_.centers.type(),
            .max_memory = options_.execution.max_memory,
            .is_derived = true};
  }

  std::vector<std::size_t> draw_rows(std::size_t count, Random random) const {
    std::vector<std::size_t> rows(count);
    for (std::size_t& row : rows) row = Random::below(random.next(), points_.rows());
    return rows;
  }

  /// A fit of a sample, whose rows then count as taken in.
  void start() {
    const std::size_t k = options_.n_clusters;
    state_.counts.assign(k, 0);
    if (options_.initial_centers) {
      state_.centers = Matrix(points_.type(), *options_.initial_centers);
      return check_not_too_large(state_.centers, magnitudes_of(state_.centers),
                                 "the initial centres");
    }
    const std::size_t usual = 3 * std::max(std::min(options_.batch_size, points_.rows()), k);
    const std::size_t size =
        std::min(options_.init_size < k ? usual : options_.init_size, points_.rows());
    Rows rows = draw_by_weight(*weights_, points_.rows(), size, Random(~options_.seed), workers_);
    // Rows that were drawn by weight must not be weighted again, unless all were taken.
    const bool is_all = rows.size() < size || size == points_.rows();
    if (is_all) rows.clear();
    const RowCopy sample(points_, rows, points_.type());
    const Weights none;
    Job job = job_for(is_all ? points_ : sample, is_all ? *weights_ : none, Purpose::fit);
    KMeansOptions quick = options_to_start(options_);
    quick.max_iter = 40;
    job.held_bytes = bytes_beside_session(job, quick);
    KMeansResult fit = best_of_restarts(job, quick, nullptr, workers_);
    const double weight = weights_->total(points_.rows());
    for (std::size_t row = 0; row < fit.labels.size(); ++row) {
      state_.counts[fit.labels[row]] +=
          is_all ? job.weights[row] : weight / static_cast<double>(points_.rows());
    }
    state_.centers = std::move(fit.centers);
  }

  double column_variance() {
    const std::vector<std::int32_t> labels(points_.rows());
    KMeansResult whole{.centers = Matrix(points_.type(), 1, points_.cols())};
    write_means({points_, {}, labels, [](std::size_t) { return 1.0; }}, false, whole.centers,
                workers_);
    const Weights none;
    Job job = job_for(points_, none, Purpose::query);
    job.n_clusters = 1;
    label_rows(job, options_.execution.device, workers_, whole);
    return whole.inertia / static_cast<double>(points_.rows() * points_.cols());
  }

  /// Into memory that the steps share.
  MatrixView gather_batch(const std::vector<std::size_t>& rows) {
    if (batch_.rows() != rows.size()) batch_ = {state_.centers.type(), rows.size(), points_.cols()};
    copy_rows(PickedRows(points_, rows), batch_.type(), batch_.data(), workers_);
    return batch_;
  }

  Step take_step(const std::vector<std::size_t>& rows) {
    std::optional<RowCopy> entries;
    const MatrixView batch = is_sparse(points_)
                                 ? MatrixView(entries.emplace(points_, rows, state_.centers.type()))
                                 : gather_batch(rows);
    if (points_.type() != state_.centers.type()) {
      check_not_too_large(batch, magnitudes_of(batch), "the data, in the type of the centres,");
    }
    const auto weight_of = [&](std::size_t i) { return (*weights_)[rows[i]]; };
    const Weights none;
    Workers team = workers_.team();
    const auto session =
        open_session(job_for(batch, none, Purpose::query), options_.execution.device, team);
    session->assign(state_.centers);
    state_.device = session->device();
    std::vector<double> distances(rows.size());
    session->write_distances(state_.centers, distances.data());
    const std::vector<std::int32_t> labels = session->take_labels();

    Step step{0, 0};
    std::vector<double> added(state_.counts.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      step.loss += weight_of(i) * distances[i] * distances[i];
      added[labels[i]] += weight_of(i);
    }
    if (means_.rows() == 0) means_ = state_.centers;
    write_means({batch, {}, labels, weight_of}, false, means_, team);
    std::vector<double> moves(added.size());
    team.for_ranges({added.size(), points_.cols() + 10}, [&](Range range) {
      for (std::size_t c = range.begin; c < range.end; ++c) {
        if (added[c] == 0) continue;
        state_.counts[c] += added[c];
        moves[c] = pull(c, means_, c, added[c] / state_.counts[c]);
      }
    });
    step.move = std::ranges::fold_left(moves, 0.0, std::plus{});
    // About once in ten rows a centre.
    const std::size_t period = ceil_div(10 * added.size(), rows.size());
    if (++state_.n_steps % period == 0) reassign(batch, rows);
    return step;
  }

  /// Moves a centre this share of the way to a row. Returns the squared move.
  double pull(std::size_t center, MatrixView targets, std::size_t target, double share) {
    return with_element_type(targets.type(), [&]<class T>(T) {
      T* values = mutable_row_of<T>(state_.centers, center);
      const T* to = fetch_row<T>(targets, target);
      const double squares = options_.tol == 0 ? 0 : reference_distance(values, to, targets.cols());
      for (std::size_t col = 0; col < targets.cols(); ++col) {
        values[col] =
            static_cast<T>(to[col] + (1 - share) * (static_cast<double>(values[col]) - to[col]));
      }
      return squares * share * share;
    });
  }

  void reassign(MatrixView batch, const std::vector<std::size_t>& rows) {
    std::vector<double>& counts = state_.counts;
    const double least = std::min(options_.reassignment_ratio, 1.0) * std::ranges::max(counts);
    if (std::ranges::min(counts) >= least) return;
    double fresh_count = std::ranges::max(counts);
    for (const double count : counts)
      fresh_count = count < least ? fresh_count : std::min(fresh_count, count);
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if ((*weights_)[rows[i]] > 0) places.push_back(i);
    }
    const std::size_t most = places.size() / 2;
    Random(~options_.seed).fork(state_.n_steps).shuffle(std::span(places), most);
    for (std::size_t c = 0, moved = 0; c < counts.size() && moved < most; ++c) {
      if (counts[c] >= least) continue;
      pull(c, batch, places[moved++], 1);
      counts[c] = fresh_count;
    }
  }

  MiniBatchResult finish() {
    if (options_.compute_labels) {
      // Neither the rows nor the centres are rounded.
      KMeansResult labelled{.centers = points_.type() == state_.centers.type()
                                           ? state_.centers
                                           : Matrix(ElementType::float64, state_.centers)};
      Job job = job_for(points_, *weights_, Purpose::query);
      job.center_type = labelled.centers.type();
      label_rows(job, options_.execution.device, workers_, labelled);
      state_.labels = std::move(labelled.labels);
      state_.sizes = std::move(labelled.sizes);
      state_.inertia = labelled.inertia;
    }
    return std::move(state_);
  }

  Workers workers_;
  MatrixView points_;
  const MiniBatchOptions& options_;
  MiniBatchResult state_;
  std::optional<Weights> weights_;
  Matrix copy_;
  Matrix batch_;
  Matrix means_;
};

}  // namespace

MiniBatchResult minibatch_kmeans(MatrixView points, const MiniBatchOptions& options) {
  if (points.gpu()) return call_with_host_copy(minibatch_kmeans, points, options);
  return MiniBatches(points, options, {}).fit();
}

MiniBatchResult partial_fit(MatrixView points, const MiniBatchResult& before,
                            const MiniBatchOptions& options) {
  MiniBatchOptions own = options;
  own.execution = following(points, options.execution);
  MiniBatchResult state{{.centers = before.centers}, before.counts, before.n_steps};
  check_not_too_large(state.centers, magnitudes_of(state.centers), kCentersName);
  return MiniBatches(OnHost(points), own, std::move(state)).partial_fit();
}

}  // namespace nucleate
