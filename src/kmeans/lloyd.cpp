#include "kmeans/lloyd.hpp"

#include <algorithm>
#include <utility>

#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"
#include "kmeans/relocation.hpp"
#include "kmeans/rounding_noise.hpp"
#include "kmeans/unit_rows.hpp"

namespace nucleate {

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
    if (!checkpoint && !workers_.reports_steps() && !rounds_products()) {
      session_.run_ahead(centers, previous, [&](std::span<const CenterMove> moves) {
        if (result.n_iter == options_.max_iter || !is_routine(moves, start.least_gain))
          return false;
        workers_.report({"iterating", result.n_iter++, options_.max_iter});
        return true;
      });
    }
    std::swap(before_previous, previous);
    previous = centers;
    const std::vector<std::size_t> updated = update(previous, centers);
    const auto move_of = [&](std::size_t i) {
      const std::size_t c = updated[i];
      const double squares = with_element_type(centers.type(), [&]<class T>(T) {
        return reference_distance(row_of<T>(previous, c), row_of<T>(centers, c), centers.cols());
      });
      return CenterMove{.squares = squares, .weight = session_.sums().weight(c)};
    };

    if (centers == previous) {
      stop = StopReason::converged;
    } else if (centers == before_previous) {
      stop = StopReason::cycle;
    } else if (has_stalled(updated.size(), move_of, start.least_gain)) {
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
  std::vector<std::size_t> changed = sums.take_changed();
  workers_.for_ranges({changed.size(), 8 * centers.cols() + 30}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t c = changed[i];
      if (sums.is_empty(c)) continue;
      sums.write_mean(c, centers);
      if (job_.is_spherical) normalise_center(centers, c);
      if (rounds_products() && within_rounding(previous, c, centers, c)) {
        convert_row(previous, c, mutable_row_of<double>(centers, c));
      }
    }
  });
  move_rows(-1);
  return changed;
}

bool Lloyd::is_routine(std::span<const CenterMove> moves, double least_gain) {
  const bool relocates = options_.empty_clusters == EmptyClusters::relocate &&
                         std::ranges::contains(moves, 0.0, &CenterMove::weight);
  const auto move_of = [&](std::size_t c) { return moves[c]; };
  return !relocates && !std::ranges::all_of(moves, &CenterMove::stays) &&
         !std::ranges::all_of(moves, &CenterMove::returns) &&
         !has_stalled(moves.size(), move_of, least_gain);
}

bool Lloyd::has_stalled(std::size_t count, const std::function<CenterMove(std::size_t)>& move_of,
                        double least_gain) {
  const auto sum_to_at_most = [&](double limit, bool is_weighted) {
    double sum = 0;
    for (std::size_t i = 0; i < count && sum <= limit; ++i) {
      const CenterMove move = move_of(i);
      sum += (is_weighted ? move.weight : 1) * move.squares;
    }
    return sum <= limit;
  };
  // Moving a centre to its mean gains its weight times the squared move.
  return (least_gain > 0 && sum_to_at_most(least_gain, true)) ||
         (options_.tol > 0 && sum_to_at_most(smallest_move(), false));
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
