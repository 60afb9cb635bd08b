// Assignment and seeding from the tensor cores' products, a warp to a row. docs/screening.md has
// the bounds. Every lane holds the same decisions, so the warp never parts.
#pragma once

#include "backend/cuda/module/labelling.hpp"
#include "core/mass.hpp"

namespace nucleate::cuda {

/// Covers underflow, in the frame's units squared.
inline constexpr float kTiny = 1e-30F;

/// One row's bounds on its squared distances to the targets, in the frame's units.
class Scores {
 public:
  __device__ Scores(const Products& products, std::size_t item)
      : values_(products.values + item * products.stride),
        targets_(products.target_infos),
        row_(products.row_infos[item]) {}

  /// Not negative, and 0 if nothing is known.
  __device__ float low(std::size_t place) const { return std::fmax(shifted(place, -1), 0.0F); }
  __device__ float high(std::size_t place) const { return shifted(place, 1); }

 private:
  __device__ float shifted(std::size_t place, float direction) const {
    const CodeInfo target = targets_[place];
    const float squares = row_.squares + target.squares;
    const float error =
        2 * (row_.residual * target.norm + (row_.norm + row_.residual) * target.residual) +
        (squares * 0x1p-18F + kTiny);
    const float product = static_cast<float>(values_[place]) * (row_.scale * target.scale);
    return (squares - 2 * product) + direction * error;
  }

  const std::int32_t* values_;
  const CodeInfo* targets_;
  CodeInfo row_;
};

/// A centre, and an interval around its squared distance in the frame's units.
struct Entrant {
  std::int32_t center;
  double low;
  double high;
  double exact = -1;  ///< In the data's own units, once it is known.
};

/// Finds a row's nearest among the centres that it is offered.
class Contest {
 public:
  __device__ Contest(const Settle& k, std::size_t row, unsigned lane, std::int32_t first)
      : k_(k), row_(row), lane_(lane), leader_(refined(first)) {}

  __device__ const Entrant& leader() const { return leader_; }
  /// A lower bound for all who have lost.
  __device__ double losers() const { return losers_; }

  __device__ void offer(std::int32_t center) {
    Entrant other = refined(center);
    bool wins = other.high < leader_.low;
    if (!wins && other.low <= leader_.high) {
      measure(leader_);
      measure(other);
      wins =
          other.exact < leader_.exact || (other.exact == leader_.exact && center < leader_.center);
    }
    losers_ = std::min(losers_, wins ? leader_.low : other.low);
    if (wins) leader_ = other;
  }

 private:
  /// By direct differences in floats.
  __device__ Entrant refined(std::int32_t center) const {
    const double unit = k_.products.unit;
    const std::size_t cols = k_.rows.cols;
    const float own =
        with_pair(k_.rows, row_, k_.centers, center, [&](const auto* x, const auto* c) {
          using Wider = decltype(*x + *c);
          const auto scale = static_cast<Wider>(unit);
          float squares = 0;
          for (std::size_t col = lane_; col < cols; col += kWarp) {
            const auto difference = static_cast<float>(x[col] * scale - c[col] * scale);
            squares += difference * difference;
          }
          return squares;
        });
    const double sum = sum_of_lanes(own);
    const std::size_t depth = cols / kWarp + 16;
    const double error = static_cast<double>(depth) * 0x1p-23;
    return {center, std::max(std::min(sum, 1e37) * (1 - error) - kTiny, 0.0),
            sum * (1 + error) + kTiny};
  }

  __device__ void measure(Entrant& entrant) const {
    if (entrant.exact < 0)
      entrant.exact = distance_by_warp(k_.rows, row_, k_.centers, entrant.center, lane_);
  }

  const Settle& k_;
  std::size_t row_;
  unsigned lane_;
  Entrant leader_;
  double losers_ = kInfinity;
};

/// The place of the lowest score.
__device__ inline std::size_t favourite(const Scores& scores, std::size_t count, unsigned lane) {
  Counter least = ~Counter{0};
  for (std::size_t place = lane; place < count; place += kWarp) {
    least = std::min<Counter>(least, Counter{__float_as_uint(scores.low(place))} << 32 | place);
  }
  return least_of_lanes(least) & 0xffffffffU;
}

__device__ inline void run(const Settle& k, std::size_t item, unsigned lane) {
  const std::size_t row = pick(k.picks, item);
  const Scores scores(k.products, item);
  const double unit = k.products.unit;
  const auto in_units = [=](double distance) { return (distance * unit) * (distance * unit); };
  const auto center_at = [&](std::size_t place) {
    return static_cast<std::int32_t>(pick(k.targets, place));
  };
  const bool is_partial = k.targets.list != nullptr;
  const std::int32_t own = k.state.labels[row];
  // Centres that stayed are at least this far. They cannot beat the row's own unless that moved.
  const double unscored = is_partial ? in_units(k.state.lower[row]) : kInfinity;
  const bool fears_unscored = is_partial && k.drift[own] > 0;

  const std::int32_t first = is_partial ? own : center_at(favourite(scores, k.target_count, lane));
  Verdict verdict{own, first, is_partial ? in_units(k.state.upper[row]) : scores.high(first), 0};
  float others = std::numeric_limits<float>::infinity();
  for (std::size_t place = lane; place < k.target_count; place += kWarp) {
    if (center_at(place) != first) others = std::min(others, scores.low(place));
  }
  verdict.others = least_of_lanes(others);

  if (!(verdict.high < verdict.others && (!fears_unscored || verdict.high < unscored))) {
    Contest contest(k, row, lane, first);
    double passed_over = kInfinity;
    const auto has_a_chance = [&](std::size_t place) {
      if (center_at(place) == first) return false;
      const double low = scores.low(place);
      if (low > contest.leader().high) passed_over = std::min(passed_over, low);
      return low <= contest.leader().high;
    };
    for_each_passing(k.target_count, lane, has_a_chance,
                     [&](std::size_t place) { contest.offer(center_at(place)); });
    verdict = {own, contest.leader().center, contest.leader().high,
               std::min(contest.losers(), least_of_lanes(passed_over))};
    if (fears_unscored && !(verdict.high < unscored)) {
      if (lane == 0) collect(k.rescans, row);
      return;
    }
  }
  verdict.high = verdict.high / unit / unit;
  verdict.others = std::min(verdict.others, unscored) / unit / unit;
  __syncwarp();  // Every lane has read what the first is about to overwrite.
  record(k.state, k.rows, row, verdict, lane, kWarp);
}

__device__ inline void run(const ScoreSeeds& k, std::size_t item, unsigned lane) {
  const std::size_t row = pick(k.picks, item);
  const Scores scores(k.products, item);
  const Seeding& seeding = k.seeding;
  double nearest = kInfinity;
  if (!seeding.is_first) nearest = seeding.distances[row];
  const auto may_be_nearer = [&](std::size_t center) {
    return scores.low(center) < nearest * k.products.unit * k.products.unit;
  };
  for_each_passing(k.center_count, lane, may_be_nearer, [&](std::size_t center) {
    const double distance = distance_by_warp(k.rows, row, k.centers, center, lane);
    if (seeding.gains == nullptr) {
      nearest = std::min(nearest, distance);
    } else if (lane == 0 && distance < nearest) {
      atomicAdd(seeding.gains + center,
                Counter{mass_removed(seeding.masses[item], nearest, distance)});
    }
  });
  __syncwarp();
  if (lane == 0 && seeding.gains == nullptr) seeding.distances[row] = nearest;
}

}  // namespace nucleate::cuda
