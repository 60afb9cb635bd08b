// Labels from shortlists, and seeding from stored products.
#pragma once

#include "backend/cuda/module/contest.hpp"
#include "backend/cuda/module/labelling.hpp"
#include "core/mass.hpp"

namespace nucleate::cuda {

/// One row's shortlist, as `Lanes` threads read it together. Distances are in the frame's units.
template <unsigned Lanes>
class Poll {
 public:
  __device__ Poll(const Ballot& k, std::size_t item, unsigned lane)
      : k_(k),
        item_(item),
        row_(pick(k.picks, item)),
        lane_(lane),
        podium_count_(static_cast<unsigned>(k.shortlists.segments) * Podium::kPerSegment),
        podiums_(k.shortlists.podiums + item * podium_count_),
        scores_(k.products.row_infos[row_]) {
    const std::int32_t own = k.state.labels[row_];
    verdict_ = {own, own, kInfinity, 0};
    if (k.targets.list != nullptr) {
      verdict_.high = in_units(k.state.upper[row_]);
      unscored_ = in_units(k.state.lower[row_]);
      fears_unscored_ = k.drift[own] > 0;
    }
    find_favourite();
    find_others();
  }

  __device__ bool is_clear() const { return verdict_.high < verdict_.others && beats_unscored(); }
  __device__ bool changes_sums() const {
    return k_.state.sums != nullptr && verdict_.label != verdict_.old_label;
  }

  /// Measures all who have a chance. False if one of them may be missing.
  __device__ bool hold_contest() {
    Contest contest(k_, row_, lane_, verdict_.label);
    double passed_over = kInfinity;
    const auto offer_each = [&](std::size_t count, auto low_at, auto place_at) {
      const auto has_a_chance = [&](std::size_t i) {
        const double low = low_at(i);
        if (low == kInfinity || center_at(place_at(i)) == verdict_.label) return false;
        if (low > contest.leader().high) passed_over = std::min(passed_over, low);
        return low <= contest.leader().high;
      };
      for_each_passing(count, lane_, has_a_chance,
                       [&](std::size_t i) { contest.offer(center_at(place_at(i))); });
    };
    if (contest.leader().high < unlisted_) {
      passed_over = unlisted_;
      const auto key_at = [&](std::size_t i) { return podiums_[i / kNamed].keys[i % kNamed]; };
      offer_each(
          std::size_t{podium_count_} * kNamed, [&](std::size_t i) { return low_of(key_at(i)); },
          [&](std::size_t i) { return place_of(k_.shortlists, i / kNamed, key_at(i)); });
    } else if (k_.products.values != nullptr) {
      offer_each(
          k_.target_count,
          [&](std::size_t i) { return stored_low(k_.products, scores_, item_, i); },
          [](std::size_t i) { return i; });
    } else {
      return false;
    }
    verdict_ = {verdict_.old_label, contest.leader().center, contest.leader().high,
                std::min(contest.losers(), least_of_lanes(passed_over))};
    return beats_unscored();
  }

  __device__ void declare() {
    const double to_data = 1 / k_.products.unit;
    verdict_.high = verdict_.high * to_data * to_data;
    verdict_.others = std::min(verdict_.others, unscored_) * to_data * to_data;
    record(k_.state, k_.rows, row_, verdict_, lane_, Lanes);
  }

 private:
  /// A podium's last key stands for all that are not on it.
  static constexpr unsigned kNamed = Podium::kPlaces - 1;

  __device__ double in_units(double distance) const {
    return (distance * k_.products.unit) * (distance * k_.products.unit);
  }
  __device__ std::int32_t center_at(std::size_t place) const {
    return static_cast<std::int32_t>(pick(k_.targets, place));
  }
  /// Centres that stayed cannot beat the row's own, unless that moved.
  __device__ bool beats_unscored() const { return !fears_unscored_ || verdict_.high < unscored_; }

  /// The lowest score; but if only some centres were scored, the row's own.
  __device__ void find_favourite() {
    Counter least = ~Counter{0};
    for (unsigned i = lane_; i < podium_count_; i += Lanes) {
      least = std::min(least, Counter{__float_as_uint(low_of(podiums_[i].keys[0]))} << 32 | i);
    }
    const auto podium = static_cast<unsigned>(least_of_lanes(least, Lanes));
    const std::int32_t key = podiums_[podium].keys[0];
    const std::size_t place = place_of(k_.shortlists, podium, key);
    if (k_.targets.list == nullptr) verdict_.label = center_at(place);
    if (center_at(place) != verdict_.label) return;
    const double high = scores_.high(low_of(key), k_.products.target_infos[place]);
    verdict_.high = std::min(verdict_.high, high);
  }

  __device__ void find_others() {
    float others = low_of(kVacantKey);
    float unlisted = others;
    for (unsigned i = lane_; i < podium_count_; i += Lanes) {
      const Podium podium = podiums_[i];
      const bool has_favourite =
          podium.keys[0] != kVacantKey &&
          center_at(place_of(k_.shortlists, i, podium.keys[0])) == verdict_.label;
      others = std::min(others, low_of(has_favourite ? podium.keys[1] : podium.keys[0]));
      unlisted = std::min(unlisted, low_of(podium.keys[kNamed]));
    }
    verdict_.others = least_of_lanes(others, Lanes);
    unlisted_ = least_of_lanes(unlisted, Lanes);
  }

  const Ballot& k_;
  std::size_t item_;
  std::size_t row_;
  unsigned lane_;
  unsigned podium_count_;
  const Podium* podiums_;
  Scores scores_;
  Verdict verdict_{};
  double unlisted_ = 0;          ///< A bound for the targets that the shortlist does not name.
  double unscored_ = kInfinity;  ///< One for the centres that stayed.
  bool fears_unscored_ = false;
};

__device__ inline void run(const Decide& k, std::size_t item, unsigned lane) {
  Poll<kThread> poll(k, item, lane);
  poll.is_clear() && !poll.changes_sums() ? poll.declare() : collect(k.contested, item);
}

__device__ inline void run(const Settle& k, std::size_t turn, unsigned lane) {
  if (turn >= *k.contested.count) return;
  const std::size_t item = k.contested.list[turn];
  Poll<kWarp> poll(k, item, lane);
  const bool is_settled = poll.is_clear() || poll.hold_contest();
  __syncwarp();  // Every lane has read what the first is about to overwrite.
  if (is_settled) return poll.declare();
  if (lane == 0) collect(k.rescans, pick(k.picks, item));
}

__device__ inline void run(const ScoreSeeds& k, std::size_t item, unsigned lane) {
  const std::size_t row = pick(k.picks, item);
  const Scores scores(k.products.row_infos[row]);
  const Seeding& seeding = k.seeding;
  double nearest = kInfinity;
  if (!seeding.is_first) nearest = seeding.distances[row];
  const auto may_be_nearer = [&](std::size_t center) {
    return stored_low(k.products, scores, item, center) <
           nearest * k.products.unit * k.products.unit;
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
