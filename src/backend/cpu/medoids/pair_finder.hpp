#pragma once

#include <optional>
#include <vector>

#include "backend/cost_session.hpp"
#include "backend/cpu/medoids/pair_cache.hpp"
#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/cpu/medoids/profit_table.hpp"
#include "backend/cpu/medoids/settler.hpp"

namespace nucleate::cpu {

/// The operations of `CostSession` that stand on near pairs, from a scanner and a cache.
class PairFinder {
 public:
  PairFinder(const CostSession& session, PairScanner& scanner, MemoryBudget& budget,
             Workers& workers);

  void near_pairs(Indices clients, const double* radii, Indices sites, const PairSink& sink);
  std::vector<Ticks> bound_profits(Indices sites, const Standing& standing);
  void expect_sweeps(Indices sites);

 private:
  /// Settles the pairs of those sites that the cache holds, and returns the others.
  std::vector<Index> settle_kept(Indices sites, Settler& settler);
  void settle_scanned(Indices clients, std::vector<Index> sites, Settler& settler);
  /// Chooses how to go through the expected sites, by what a few of them show.
  void plan_sweeps(std::size_t width, std::size_t slots);
  /// Aims the scanner at the pairs that matter to the standing as it is.
  void aim_at_second_costs(const Standing& standing);
  std::vector<Ticks> bound_by_all_pairs(Indices sites, std::size_t width, const Standing& standing);
  std::vector<Ticks> bound_by_near_pairs(Indices sites, std::size_t width,
                                         const Standing& standing);

  const CostSession& session_;
  PairScanner& scanner_;
  MemoryBudget& budget_;
  Workers& workers_;
  std::vector<float> limits_;
  std::vector<double> ticks_per_bound_;
  std::vector<ProfitTable> tables_;
  std::vector<Index> expected_;
  bool is_planned_ = true;
  std::optional<PairCache> cache_;
};

}  // namespace nucleate::cpu
