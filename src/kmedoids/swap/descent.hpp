// Eager swap search, as in FasterPAM (Schubert and Rousseeuw, 2021), by rounds of candidates. The
// back end bounds a round's profits, and only the sites that could be among its best get exact
// columns. Every decision rests on exact profits, so bounds, threads and caches change no result.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "kmedoids/swap/landscape.hpp"

namespace nucleate {

/// Sorts the most profitable first, and equals by site.
struct Offer {
  Ticks loss;  ///< Minus the profit of the site's best swap.
  Index site;

  auto operator<=>(const Offer&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Descent {
 public:
  /// With `keeps_near_misses`, the first pass shortlists each round's best sites even if they are
  /// far from helping.
  Descent(Landscape& landscape, Indices candidates, std::size_t max_passes, bool keeps_near_misses);
  ~Descent();
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

  /// Swaps among the shortlist until that stops helping within the horizons as they are.
  void slide(Solution& solution);
  /// Likewise in truth.
  void settle(Solution& solution);
  /// Goes through the candidates until a whole pass finds no swap, or for at most `passes`. Returns
  /// whether it got there.
  bool converge(Solution& solution, std::size_t passes = std::numeric_limits<Index>::max());

  Indices shortlist() const { return shortlist_; }
  void shortlist(Indices sites);
  /// Over the candidates, counting one that was begun.
  std::size_t passes() const;

  /// Those of the closed ones among `sites` that lose less than `most_loss`, sorted.
  std::vector<Offer> offers(const Solution& solution, Indices sites,
                            Ticks most_loss = kTooManyTicks);

 private:
  /// Makes the swaps that still help when their turn comes, and notes the sites that come close.
  bool take(Solution& solution, const std::vector<Offer>& offers);
  bool try_sites(Solution& solution, Indices sites);
  bool try_close_sites(Solution& solution);
  void follow_up(Solution& solution);
  std::vector<Offer> best_offers(const Solution& solution, Indices round, Ticks most_loss);
  bool run_round(Solution& solution);
  /// The loss up to which a site comes close.
  Ticks margin(const Solution& solution) const;
  /// Reveals the solution's true loss, and remembers it if it is the lowest.
  bool reveal(Solution& solution);

  void refit_if_crowded(Solution& solution, std::size_t most_crowding);

  Landscape& landscape_;
  const CostProblem& problem_;
  Indices candidates_;
  std::size_t round_size_;
  std::size_t rounds_per_pass_;
  std::size_t max_passes_;
  bool keeps_near_misses_;
  std::size_t rounds_done_ = 0;
  /// The search is sure to end because after these, horizons only move out.
  std::size_t refits_left_ = 32;
  bool expects_sweeps_ = false;

  std::vector<Index> shortlist_;
  std::vector<std::uint8_t> is_shortlisted_;
  std::vector<Index> close_sites_;

  // A swap that looks good within the horizons can turn out bad.
  std::vector<Index> lowest_sites_;
  Ticks lowest_loss_;
  std::vector<SwapScratch> scratches_;
};

}  // namespace nucleate
