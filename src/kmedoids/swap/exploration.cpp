#include "kmedoids/swap/exploration.hpp"

#include <algorithm>
#include <array>

#include <utility>

#include "kmedoids/swap/annealing.hpp"
#include "kmedoids/swap/relinking.hpp"

namespace nucleate {

void Exploration::absorb(std::vector<Index> sites) {
  const std::size_t clients = landscape_.problem().clients();
  // Settling moves horizons, which outdates every other solution.
  const auto settled = [&](std::vector<Index> start) {
    Solution other = landscape_.solution_of(std::move(start));
    // First within the horizons, which a wild start would push far out.
    descent_.slide(other);
    descent_.settle(other);
    best_ = landscape_.solution_of(best_.sites());
    if (other.loss() < best_.loss()) std::swap(other, best_);
    return other;
  };
  std::vector<Index> child = relink(best_, settled(std::move(sites)), clients);
  if (child != best_.sites()) settled(std::move(child));
}

void Exploration::perturb(std::vector<Index> sites, std::size_t most_sites, std::size_t sweeps,
                          double heat) {
  std::vector<Offer> offers = descent_.offers(best_, sites);
  if (offers.empty()) return;
  offers.resize(std::min(offers.size(), most_sites));
  sites = best_.sites();
  for (const Offer& offer : offers) sites.push_back(offer.site);
  random_.shuffle(std::span(sites), sites.size());
  // The temperature follows what swaps lose here, and stays too low to close sites for nothing.
  std::erase_if(offers, [](const Offer& offer) { return offer.loss <= 0; });
  const Ticks typical = offers.empty() ? 0
                                       : std::min(offers[offers.size() / 4].loss,
                                                  best_.standing().cheapest_removal / 4);
  const Cooling cooling{to_ticks(static_cast<double>(typical), heat), sweeps};

  std::array<std::vector<Index>, 2> ends;
  const Random random = random_.fork(0);
  Workers& workers = landscape_.problem().workers;

  const std::size_t cycles =
      20 * sweeps * sites.size() * (best_.standing().clients.size() / best_.sites().size() + 4);
  workers.for_ranges({ends.size(), cycles, 1}, [&](Range chain) {
    Solution own = best_;
    anneal(own, sites, cooling, random.fork(chain.begin), workers);
    ends[chain.begin] = own.sites();
  });
  for (auto& end : ends) {
    if (!std::ranges::all_of(end, [&](Index site) { return best_.is_open(site); }))
      absorb(std::move(end));
  }
}

void Exploration::glance(std::size_t count) {
  perturb({descent_.shortlist().begin(), descent_.shortlist().end()}, count, /*sweeps=*/4,
          /*heat=*/0.5);
}

Ticks Exploration::enough() const {
  // If all the costs that are paid are whole numbers, say, a better solution is likely better by
  // one.
  Ticks bits = 0;
  for (const Service& service : best_.standing().clients) bits |= service.first;
  return best_.loss() - std::max(bits & -bits, best_.loss() / 100'000) + 1;
}

void Exploration::follow(LagrangianBound& bound, std::size_t steps) {
  if (bound.has_stalled()) bound.restart();
  for (std::size_t done = 0; done < steps && !bound.has_stalled() && bound.value() < enough();) {
    // The nearer the bound, the better its choices.
    const std::size_t stage = bound.value() < best_.loss() - best_.loss() / 200 ? 50 : 12;
    bound.improve(stage, best_.loss(), enough());
    done += stage;
    descent_.shortlist(bound.core(best_.loss(), 3 * best_.sites().size()));
    absorb(bound.chosen());
  }
}

void Exploration::search(Indices candidates) {
  const CostProblem& problem = landscape_.problem();
  const std::size_t slots = best_.sites().size();
  problem.workers.report({"exploring"});
  LagrangianBound bound(
      landscape_, best_,
      affordable_sites(candidates, descent_.shortlist(), problem.clients(), slots, random_));
  follow(bound, /*steps=*/800);

  // Failures lead to longer runs, at other temperatures, until they have used a share of the work.
  const std::size_t core_size = 8 * slots + 200;
  const double pairs =
      static_cast<double>(problem.clients()) * static_cast<double>(candidates.size());
  const double patience = std::clamp(30 * pairs, 3e5, 5e7);
  constexpr std::array kHeats{0.5, 1.0, 2.0};
  double work = 0;
  double wasted = 0;
  for (std::size_t run = 0, failures = 0; wasted < patience && work < 4 * patience; ++run) {
    if (bound.value() >= enough()) return;
    const Ticks before = best_.loss();
    std::vector<Index> sites = bound.core(before, core_size);
    descent_.shortlist(sites);
    const std::size_t sweeps = 20 * std::min<std::size_t>(failures + 1, 10);
    const std::size_t column_length = 2 * problem.clients() / slots + 20;
    const auto spent = static_cast<double>(sweeps * (sites.size() + slots) * column_length);
    perturb(std::move(sites), core_size, sweeps, kHeats[run % kHeats.size()]);
    if (best_.loss() == before) follow(bound, /*steps=*/100);
    failures = best_.loss() < before ? 0 : failures + 1;
    wasted = best_.loss() < before ? 0 : wasted + spent;
    work += spent;
  }
}

}  // namespace nucleate
