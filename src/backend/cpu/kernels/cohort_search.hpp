// A tile of rows from one cluster shares one bound for each centre, so that the bookkeeping of
// Elkan's method is spread over the tile, and what is left to score fills whole vectors.
#pragma once

#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/product_lanes.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T>
class CohortSearch {
 public:
  CohortSearch(const Scan<T>& scan, const Cohort& cohort)
      : scan_(scan), cohort_(cohort), lanes_(scan, cohort.tile) {}

  /// Returns how many changes it has listed.
  NUCLEATE_INLINE std::size_t run() {
    count_ = find_contenders();
    if (count_ <= 1) return 0;
    V least[] = {splat<V>(kHuge), splat<V>(kHuge)};
    lanes_.score(
        count_, [&](std::size_t i) { return cohort_.contenders[i]; },
        [&](std::size_t i, const V(&scores)[kVectors]) {
          NUCLEATE_UNROLL
          for (std::size_t v = 0; v < kVectors; ++v) {
            store(scores_of(i) + v * kWidth, scores[v]);
            least[v] = min(least[v], scores[v]);
          }
        });
    const V highs[] = {lanes_.ceiling(least[0], 0), lanes_.ceiling(least[1], 1)};
    return relabel(renew_gaps(highs), highs);
  }

 private:
  using Lanes = ProductLanes<T>;
  using V = Lanes::V;
  using Words = Widest<std::int32_t>;
  static constexpr std::size_t kWidth = Lanes::kWidth;
  static constexpr std::size_t kVectors = Lanes::kVectors;
  static constexpr std::size_t kTileRows = Lanes::kTileRows;
  static constexpr std::size_t kStep = kLanes<Floats>;

  float* scores_of(std::size_t contender) const { return cohort_.scores + contender * kTileRows; }

  /// Takes the drift off the gaps, and lists the centres that have none left. Returns 0 if none of
  /// those has moved.
  NUCLEATE_INLINE std::size_t find_contenders() const {
    Floats own{};
    for (std::size_t i = 0; i < kTileRows; i += kStep) {
      own = max(own, gather(cohort_.drift, load<Ints>(cohort_.labels + i)));
    }
    const float own_drift = max_of(own);
    const std::size_t centers = scan_.centers.count;
    std::size_t count = 0;
    for (std::size_t first = 0; first < centers; first += kStep) {
      const Floats drift = load<Floats>(cohort_.drift + first) + own_drift;
      const Floats gaps = load<Floats>(cohort_.gaps + first) * kDown - drift;
      store(cohort_.gaps + first, gaps);
      append_set_lanes(cohort_.contenders, count, first, bits_of(gaps <= 0));
    }
    while (cohort_.contenders[count - 1] >= centers) --count;  // The rows' own are always listed.
    for (std::size_t i = 0; i < count; ++i) {
      if (cohort_.drift[cohort_.contenders[i]] > 0) return count;
    }
    return 0;
  }

  /// Lists the contenders that are left with no gap, and returns how many there are.
  ///
  /// If a row is at most u from its own centre, and another's squared distance is more by u y, then
  /// that is farther by at least y / (1 + √(1 + y / u)), which rises with u.
  NUCLEATE_INLINE std::size_t renew_gaps(const V (&highs)[kVectors]) const {
    const float floor = 0.6F * sqrt(max_of(max(highs[0], highs[1])));
    V scale[kVectors];
    V offset[kVectors];
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      scale[v] = kDown / max(sqrt(highs[v]), splat<V>(floor));
      offset[v] = highs[v] * scale[v] * kUp + 0x1p-124F;
    }
    for (std::size_t first = 0; first < count_; first += 4) {
      Floats excess[4];
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        const float* scores = scores_of(first + i);
        excess[i] = least_of_halves(min(load<V>(scores) * scale[0] - offset[0],
                                        load<V>(scores + kWidth) * scale[1] - offset[1]));
      }
      store(cohort_.excess + first, min_of_each(excess));
    }
    std::size_t close = 0;
    for (std::size_t first = 0; first < count_; first += kStep) {
      const Floats excess =
          min(max(load<Floats>(cohort_.excess + first), Floats{}), splat<Floats>(1e19F));
      store(cohort_.excess + first, excess * kDown / (1 + sqrt(1 + excess * (1 / floor))));
      const unsigned present = (1U << min(count_ - first, kStep)) - 1;
      append_set_lanes(cohort_.close, close, first, bits_of(excess == 0) & present);
    }
    for (std::size_t i = 0; i < count_; ++i)
      cohort_.gaps[cohort_.contenders[i]] = cohort_.excess[i];
    return close;
  }

  NUCLEATE_INLINE std::size_t relabel(std::size_t close, const V (&highs)[kVectors]) const {
    Words first[] = {splat<Words>(INT32_MAX), splat<Words>(INT32_MAX)};
    Words last[kVectors] = {};
    for (std::size_t i = 0; i < close; ++i) {
      const auto center = splat<Words>(static_cast<int>(cohort_.contenders[cohort_.close[i]]));
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        last[v] = load<V>(scores_of(cohort_.close[i]) + v * kWidth) <= highs[v] ? center : last[v];
        first[v] = load<V>(scores_of(cohort_.close[i]) + v * kWidth) <= highs[v]
                       ? min(first[v], center)
                       : first[v];
      }
    }
    std::int32_t labels[kTileRows];  // -1 if in doubt.
    float ceilings[kTileRows];
    unsigned differ = 0;
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Words label = first[v] == last[v] ? first[v] : splat<Words>(-1);
      store(labels + v * kWidth, label);
      store(ceilings + v * kWidth, highs[v]);
      const V change = convert<float>(label - load<Words>(cohort_.labels + v * kWidth));
      differ |= bits_below(V{}, change * change) << (v * kWidth);
    }
    std::size_t changes = 0;
    for_each_bit(differ, [&](std::size_t i) {
      const std::int32_t label = labels[i] >= 0 ? labels[i] : settle(i, close, ceilings[i]);
      cohort_.changes[changes] = {static_cast<std::uint32_t>(i), cohort_.labels[i]};
      changes += label != cohort_.labels[i] && i < cohort_.size ? 1 : 0;
      cohort_.labels[i] = label;
    });
    return changes;
  }

  NUCLEATE_INLINE std::int32_t settle(std::size_t lane, std::size_t close, float ceiling) const {
    const Judge<T> judge(scan_, cohort_.rows[min(lane, cohort_.size - 1)]);
    double least = kInfinity;
    std::uint32_t nearest = 0;
    for (std::size_t i = 0; i < close && least > 0; ++i) {
      if (scores_of(cohort_.close[i])[lane] > ceiling) continue;
      const std::uint32_t center = cohort_.contenders[cohort_.close[i]];
      const double distance = judge.exact(center);
      if (distance < least) nearest = center;
      least = min(least, distance);
    }
    return static_cast<std::int32_t>(nearest);
  }

  const Scan<T>& scan_;
  const Cohort cohort_;  // A copy, which the stores cannot alias.
  Lanes lanes_;
  std::size_t count_ = 0;  ///< Of contenders.
};

}  // namespace nucleate::cpu::NUCLEATE_SET
