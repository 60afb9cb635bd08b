// One row against one centre at a time. It needs no set-up, so it suits a few rows or centres.
#pragma once

#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/ledger.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class T>
void search_pairs(const Scan<T>& scan, Ledger& ledger) {
  const auto centers = static_cast<std::int32_t>(scan.centers.count);
  for (std::size_t i = 0; i < ledger.active_count(); ++i) {
    Judge<T> judge(scan, ledger.active(i));
    Contender best{0, judge.refined(0), true};
    float others = kInfinity;
    for (std::int32_t center = 1; center < centers; ++center) {
      Contender challenger{center, judge.refined(center), true};
      const bool wins = judge.beats(challenger, best);
      others = min(others, wins ? best.distance.low : challenger.distance.low);
      if (wins) best = challenger;
    }
    ledger.record(ledger.active(i), best.center, root_down(others) - root_up(best.distance.high));
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
