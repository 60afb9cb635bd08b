#include "kmeans/lloyd.hpp"

#include <utility>

#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/relocation.hpp"
#include "kmeans/rounding_noise.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {
namespace {

/// Whether the given centres' squared moves, each times its factor, sum to at most `limit`.
template <class FactorOf>
bool moved_at_most(double limit, MatrixView from, MatrixView to,
                   const std::vector<std::size_t>& clusters, const FactorOf& factor_of) {
  double sum = 0;
  for (const std::size_t c : clusters) {
    sum += factor_of(c) * with_element_type(from.type(), [&]<class T>(T) {
             return reference_distance(row_of<T>(from, c), row_of<T>(to, c), from.cols());
           });
    if (sum > limit) return false;
  }
  return true;
}

}  // namespace

std::optional<Lloyd::Start> Lloyd::restore(const Checkpoint& checkpoint) {
  Start start;
  auto& [centers, passes, least_gain, previous] = start;
  if (!checkpoint.restore("lloyd", centers, passes, least_gain, previous)) return std::nullopt;
  return start;
}

KMeansResult Lloyd::run(Start start, const Checkpoint& checkpoint) {
  KMeansResult result;
  result.n_iter = start.passes;
  Matrix& centers = start.centers;
  Matrix& previous = start.previous;
  Matrix before_previous;
  std::optional<StopReason> stop;
  while (!stop) {
    checkpoint.save("lloyd", centers, result.n_iter, start.least_gain, previous);
    workers_.report({"iterating", result.n_iter++, options_.max_iter});
    session_.assign(centers);
    workers_.report_step(
        [&] { return session_.loss(centers).value() / (job_.is_spherical ? 2 : 1); });
    std::swap(before_previous, previous);
    previous = centers;
    const std::vector<std::size_t> updated = update(previous, centers);

    if (centers == previous) {
      stop = StopReason::converged;
    } else if (centers == before_previous) {
      stop = StopReason::cycle;
    } else if (has_stalled(previous, centers, updated, start.least_gain)) {
      stop = StopReason::tol;
    } else if (result.n_iter == options_.max_iter) {
      stop = StopReason::max_iter;
    }
  }
  workers_.report({"labelling"});
  if (stop != StopReason::converged) session_.assign(centers);
  result.stop_reason = *stop;
  result.inertia = session_.loss(centers).value();
  result.labels = session_.take_labels();
  result.centers = std::move(centers);
  return result;
}

std::vector<std::size_t> Lloyd::update(MatrixView previous, Matrix& centers) {
  ClusterSums& sums = session_.sums();
  Relocations relocations;
  if (options_.empty_clusters == EmptyClusters::relocate) {
    relocations = plan_relocations(job_, session_, centers);
  }
  // The labels do not change, so the rows move for this one division and then go back.
  const auto move_rows = [&](double direction) {
    for (const auto& [row, weight, from, to] : relocations.moves) {
      sums.add_row(from, relocations.rows, row, -direction * weight);
      sums.add_row(to, relocations.rows, row, direction * weight);
    }
  };
  move_rows(1);
  const bool rounds_products = job_.weights.are_given() && centers.type() == ElementType::float64;
  std::vector<std::size_t> changed = sums.take_changed();
  workers_.for_ranges({changed.size(), 8 * centers.cols() + 30}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t c = changed[i];
      if (sums.is_empty(c)) continue;
      sums.write_mean(c, centers);
      if (job_.is_spherical) normalise_center(centers, c);
      if (rounds_products && within_rounding(previous, c, centers, c)) {
        convert_row(previous, c, mutable_row_of<double>(centers, c));
      }
    }
  });
  move_rows(-1);
  return changed;
}

bool Lloyd::has_stalled(MatrixView previous, MatrixView centers,
                        const std::vector<std::size_t>& updated, double least_gain) {
  // Moving a centre to its mean gains its weight times the squared move.
  const auto weight_of = [&](std::size_t c) { return session_.sums().weight(c); };
  if (least_gain > 0 && moved_at_most(least_gain, previous, centers, updated, weight_of))
    return true;
  return options_.tol > 0 && moved_at_most(smallest_move(), previous, centers, updated,
                                           [](std::size_t) { return 1.0; });
}

double Lloyd::smallest_move() {
  if (!smallest_move_) {
    Matrix mean(job_.center_type, 1, job_.points.cols());
    const ClusterSums total = session_.sums().total();
    total.write_mean(0, mean);
    const double variance = session_.loss_about(mean).value() / total.weight(0);
    smallest_move_ = options_.tol * variance / static_cast<double>(mean.cols());
  }
  return *smallest_move_;
}

}  // namespace nucleate
