// Two rows against four centres at a time. It needs no set-up, so it suits a few of either.
#pragma once

#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/ledger.hpp"
#include "backend/cpu/kernels/pair_sums.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T>
class PairSearch {
 public:
  PairSearch(const Scan<T>& scan, Ledger& ledger) : scan_(scan), ledger_(ledger) {}

  void run() {
    std::size_t first = 0;
    for (; first + 2 <= ledger_.active_count(); first += 2) search<2>(first);
    if (first < ledger_.active_count()) search<1>(first);
  }

 private:
  using Four = Vec<float, 4>;
  using Labels = Vec<std::int32_t, 4>;

  /// Each lane follows every fourth centre.
  struct Leaders {
    Four best = splat<Four>(kInfinity);
    Four second = splat<Four>(kInfinity);
    Labels labels{};
  };

  const T* values_of(std::size_t index) const {
    return scan_.rows.values + ledger_.active(index) * scan_.rows.stride;
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void search(std::size_t first) {
    const T* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = values_of(first + r);
    const std::size_t last = ledger_.active_count() - 1;
    for (std::size_t r = 0; r < Rows; ++r) {
      prefetch(values_of(min(first + 2 * Rows + r, last)), scan_.space.cols * sizeof(T));
    }
    Leaders leaders[Rows];
    for_pair_sums<T>(
        scan_, rows, [&] [[gnu::always_inline]] (std::size_t center, const auto& sums) {
          const Labels labels = lane_indices<Labels>() + static_cast<std::int32_t>(center);
          const auto exists = labels < static_cast<std::int32_t>(scan_.centers.count);
          NUCLEATE_UNROLL
          for (std::size_t r = 0; r < Rows; ++r) {
            const Four low = low_end(in_units(sums[r], scan_.space), scan_.space.parallel);
            const Four score = exists ? low : splat<Four>(kInfinity);
            Leaders& lead = leaders[r];
            lead.labels = score < lead.best ? labels : lead.labels;
            lead.second = min(lead.second, max(lead.best, score));
            lead.best = min(lead.best, score);
          }
        });
    for (std::size_t r = 0; r < Rows; ++r) decide(ledger_.active(first + r), leaders[r]);
  }

  NUCLEATE_INLINE void decide(std::uint32_t row, const Leaders& leaders) {
    const float best = min_of(leaders.best);
    const int lane = __builtin_ctz(bits_of(leaders.best == best));
    const float others = min_of(lane_indices<Labels>() == lane ? leaders.second : leaders.best);
    const float high = high_end(best, scan_.space.parallel);
    if (others <= high) return settle(row);
    ledger_.record(row, leaders.labels[lane], root_down(others) - root_up(high));
  }

  /// For a row whose best two are too close to tell apart.
  [[gnu::noinline]] void settle(std::uint32_t row) {
    Judge<T> judge(scan_, row);
    Contender best{0, judge.refined(0), true};
    for (std::int32_t center = 1; center < static_cast<std::int32_t>(scan_.centers.count);
         ++center) {
      Contender challenger{center, judge.refined(center), true};
      if (judge.beats(challenger, best)) best = challenger;
    }
    ledger_.record(row, best.center, 0);
  }

  const Scan<T>& scan_;
  Ledger& ledger_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
