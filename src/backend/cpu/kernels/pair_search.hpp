// Two rows against four centres at a time. It needs no set-up, so it suits a few of either.
#pragma once

#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/leaders.hpp"
#include "backend/cpu/kernels/ledger.hpp"
#include "backend/cpu/kernels/pair_screen.hpp"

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

  const T* values_of(std::size_t index) const { return ledger_.active_values(scan_.rows, index); }

  template <std::size_t Rows>
  NUCLEATE_INLINE void search(std::size_t first) {
    const T* rows[Rows];
    for (std::size_t r = 0; r < Rows; ++r) rows[r] = values_of(first + r);
    const std::size_t last = ledger_.active_count() - 1;
    for (std::size_t r = 0; r < Rows; ++r) {
      prefetch(values_of(min(first + 2 * Rows + r, last)), scan_.space.cols * sizeof(T));
    }
    Leaders<Four> leaders[Rows];  // Each lane follows every fourth centre.
    for_pair_sums<T>(
        scan_, rows, [&] [[gnu::always_inline]] (std::size_t center, const auto& sums) {
          const Labels labels = lane_indices<Labels>() + static_cast<std::int32_t>(center);
          NUCLEATE_UNROLL
          for (std::size_t r = 0; r < Rows; ++r)
            leaders[r].offer(pair_scores(scan_, center, sums[r]), labels);
        });
    for (std::size_t r = 0; r < Rows; ++r) decide(ledger_.active(first + r), leaders[r]);
  }

  NUCLEATE_INLINE void decide(std::uint32_t row, const Leaders<Four>& leaders) {
    const float best = min_of(leaders.best);
    const int lane = __builtin_ctz(bits_of(leaders.best == best));
    const float others = min_of(lane_indices<Labels>() == lane ? leaders.second : leaders.best);
    const float high = high_end(best, scan_.space.parallel);
    if (others <= high) return settle(row, high);
    ledger_.record(row, leaders.labels[lane], root_down(others) - root_up(high));
  }

  /// For a row whose best two are too close to tell apart: scores it again, and gives the reference
  /// distance to each centre under its ceiling.
  [[gnu::noinline]] void settle(std::uint32_t row, float ceiling) {
    const Judge<T> judge(scan_, row);
    const T* const rows[] = {scan_.rows.values + row * scan_.rows.stride};
    double least = kInfinity;
    std::int32_t label = 0;
    for_pair_sums<T>(scan_, rows, [&] [[gnu::always_inline]] (std::size_t first, const auto& sums) {
      for_each_bit(bits_of(pair_scores(scan_, first, sums[0]) <= min(ceiling, kHuge)),
                   [&](std::size_t lane) {
                     const auto center = static_cast<std::int32_t>(first + lane);
                     const double exact = least == 0 ? 0 : judge.exact(center);
                     label = exact < least ? center : label;
                     least = min(least, exact);
                   });
    });
    ledger_.record(row, label, 0);
  }

  const Scan<T>& scan_;
  Ledger& ledger_;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
