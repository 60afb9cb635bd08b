#include "kmedoids/swap/descent.hpp"

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/sorting.hpp"
#include "kmedoids/labeller.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kRoundsPerPass = 10;
/// In a pass. Those that it leaves out wait for the next.
constexpr std::size_t kOffersPerSlot = 10;

}  // namespace

Descent::Descent(Landscape& landscape, Indices candidates, std::size_t max_passes,
                 bool keeps_near_misses)
    : landscape_(landscape),
      problem_(landscape.problem()),
      candidates_(candidates),
      round_size_(round_up(ceil_div(candidates.size(), kRoundsPerPass), 2 * CostSession::kSiteRun)),
      rounds_per_pass_(ceil_div(candidates.size(), round_size_)),
      max_passes_(std::min<std::size_t>(max_passes, std::numeric_limits<Index>::max())),
      keeps_near_misses_(keeps_near_misses),
      is_shortlisted_(problem_.source().sites()),
      lowest_sites_(landscape.start()),
      lowest_loss_(landscape.start_loss()),
      scratches_(problem_.workers.count()) {}

Descent::~Descent() { problem_.session.expect_sweeps({}); }

std::size_t Descent::passes() const { return ceil_div(rounds_done_, rounds_per_pass_); }

void Descent::shortlist(Indices sites) {
  for (const Index site : sites) {
    if (std::exchange(is_shortlisted_[site], 1) == 0) shortlist_.push_back(site);
  }
}

Ticks Descent::margin(const Solution& solution) const {
  // A site that nobody wants loses the cheapest removal.
  return std::min<Ticks>(solution.loss() / std::ssize(candidates_),
                         solution.standing().cheapest_removal / 8);
}

std::vector<Offer> Descent::offers(const Solution& solution, Indices sites, Ticks most_loss) {
  Columns& columns = landscape_.columns();
  std::vector<Offer> found(sites.size(), {most_loss, kNoSite});
  columns.fetch_in_turns(sites, solution.sites(), [&](std::size_t first, Indices some) {
    const std::size_t cycles = columns.holds_all(some)
                                   ? 8 * problem_.clients() / solution.sites().size() + 50
                                   : problem_.clients() * problem_.source().cycles();
    problem_.workers.for_ranges({some.size(), cycles}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        if (solution.is_open(some[i])) continue;
        found[first + i] = {-solution.best_swap(some[i], scratches_[range.worker]).profit, some[i]};
      }
    });
  });
  std::erase_if(found, [&](const Offer& offer) { return offer.loss >= most_loss; });
  std::ranges::sort(found);
  return found;
}

bool Descent::take(Solution& solution, const std::vector<Offer>& offers) {
  const Ticks close = margin(solution);
  std::vector<Index> helpful;
  for (const auto& [loss, site] : offers) {
    if (loss < close) close_sites_.push_back(site);
    if (loss < 0) helpful.push_back(site);
  }
  landscape_.columns().fetch_in_turns(helpful, solution.sites(), [&](std::size_t, Indices some) {
    for (const Index site : some) {
      problem_.workers.poll();
      const Swap swap = solution.best_swap(site, scratches_.front());
      if (swap.profit <= 0) continue;
      close_sites_.push_back(solution.sites()[swap.slot]);
      solution.swap(site, swap.slot, scratches_.front());
      refit_if_crowded(solution, 2 * problem_.clients());
    }
  });
  return !helpful.empty();
}

bool Descent::try_sites(Solution& solution, Indices sites) {
  return take(solution, offers(solution, sites, margin(solution)));
}

bool Descent::try_close_sites(Solution& solution) {
  std::vector<Index> sites = std::exchange(close_sites_, {});
  sort_distinct(sites);
  return try_sites(solution, sites);
}

bool Descent::reveal(Solution& solution) {
  const bool moved = landscape_.reveal(solution);
  if (solution.loss() < lowest_loss_) {
    lowest_loss_ = solution.loss();
    lowest_sites_ = solution.sites();
  }
  return moved;
}

void Descent::refit_if_crowded(Solution& solution, std::size_t most_crowding) {
  if (solution.crowding() <= most_crowding || refits_left_ == 0) return;
  --refits_left_;
  landscape_.refit(solution);
}

void Descent::slide(Solution& solution) {
  while (try_sites(solution, shortlist_)) follow_up(solution);
}

void Descent::follow_up(Solution& solution) {
  while (try_close_sites(solution)) {
  }
}

void Descent::settle(Solution& solution) {
  reveal(solution);
  while (try_sites(solution, shortlist_)) {
    do {
      follow_up(solution);
    } while (reveal(solution));
  }
  close_sites_.clear();
}

std::vector<Offer> Descent::best_offers(const Solution& solution, Indices round, Ticks most_loss) {
  const std::size_t slots = solution.sites().size();
  // An offer costs as much as its column is long, which for few slots rivals the pass itself.
  const std::size_t count =
      ceil_div(std::min({60 + kOffersPerSlot * slots, candidates_.size() / 5 + 1,
                         2 + slots + candidates_.size() * slots / 600}),
               rounds_per_pass_);
  // The least that each site can lose.
  std::vector<Offer> hopes;
  if (!std::exchange(expects_sweeps_, true)) problem_.session.expect_sweeps(candidates_);
  const std::vector<Ticks> bounds = problem_.session.bound_profits(round, solution.standing());
  for (std::size_t i = 0; i < round.size(); ++i) {
    if (!solution.is_open(round[i])) hopes.push_back({-bounds[i], round[i]});
  }
  std::ranges::sort(hopes);

  // The leading hopes show how good an offer must be.
  std::vector<Offer> found;
  auto next = hopes.begin();
  for (const std::size_t most : {count + count / 4, hopes.size()}) {
    const Offer last = found.size() == count ? found.back() : Offer{most_loss, 0};
    std::vector<Index> sites;
    for (; next != hopes.end() && *next < last && sites.size() < most; ++next)
      sites.push_back(next->site);
    std::ranges::copy(offers(solution, sites, most_loss), std::back_inserter(found));
    std::ranges::sort(found);
    found.resize(std::min(found.size(), count));
  }
  return found;
}

bool Descent::run_round(Solution& solution) {
  problem_.workers.report({"swapping", rounds_done_ % rounds_per_pass_, rounds_per_pass_});
  const bool is_first_pass = rounds_done_ < rounds_per_pass_;
  const Indices round = block_of(candidates_, rounds_done_++ % rounds_per_pass_, round_size_);
  const Ticks most_loss = is_first_pass && keeps_near_misses_
                              ? solution.standing().cheapest_removal / 4 * 3
                              : 2 * margin(solution);
  const bool is_all_known = shortlist_.size() == candidates_.size();
  const std::vector<Offer> found =
      is_all_known ? offers(solution, round, 0) : best_offers(solution, round, most_loss);
  for (const Offer& offer : found) shortlist({&offer.site, 1});
  if (!take(solution, found)) return false;
  report_loss(problem_, solution.sites());

  // Early on, later rounds would undo most of what settling does.
  if (is_first_pass && rounds_done_ % (kRoundsPerPass / 2) != 0 &&
      rounds_done_ < rounds_per_pass_) {
    if (try_close_sites(solution)) try_close_sites(solution);
    reveal(solution);
  } else {
    settle(solution);
  }
  refit_if_crowded(solution, problem_.clients() / 2);
  return true;
}

bool Descent::converge(Solution& solution, std::size_t passes) {
  const std::size_t last_round = std::min(this->passes() + passes, max_passes_) * rounds_per_pass_;
  for (;;) {
    std::size_t quiet = 0;
    while (quiet < rounds_per_pass_ && rounds_done_ < last_round)
      quiet = run_round(solution) ? 0 : quiet + 1;
    if (solution.loss() <= lowest_loss_) return quiet == rounds_per_pass_;
    solution = landscape_.solution_of(lowest_sites_);
    reveal(solution);
  }
}

}  // namespace nucleate
