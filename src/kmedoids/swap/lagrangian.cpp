#include "kmedoids/swap/lagrangian.hpp"
#include "core/sorting.hpp"

#include <algorithm>
#include <utility>

namespace nucleate {

std::vector<Index> affordable_sites(Indices candidates, Indices wanted, std::size_t clients,
                                    std::size_t slots, Random& random) {
  constexpr std::size_t kEntries = 3'000'000;
  std::vector<Index> sites(candidates.begin(), candidates.end());
  const std::size_t count =
      std::min(std::max(kEntries * slots / (2 * clients), 16 * slots), sites.size());
  random.shuffle(std::span(sites), count);
  sites.resize(count);
  sites.insert(sites.end(), wanted.begin(), wanted.end());
  sort_distinct(sites);
  return sites;
}

LagrangianBound::LagrangianBound(Landscape& landscape, const Solution& solution,
                                 std::vector<Index> sites)
    : landscape_(landscape),
      sites_(solution.sites()),
      slots_(sites_.size()),
      trial_{std::vector<Ticks>(landscape.problem().clients()),
             std::vector<Ticks>(landscape.problem().source().sites())},
      shortfalls_(trial_.prices.size()),
      scratches_(landscape.problem().workers.count()) {
  std::ranges::copy_if(sites, std::back_inserter(sites_),
                       [&](Index site) { return !solution.is_open(site); });
  for (Index client = 0; client < trial_.prices.size(); ++client) {
    trial_.prices[client] = solution.service(client).first;
  }
  best_ = trial_;
  restart();
}

void LagrangianBound::restart() {
  landscape_.columns().fetch(sites_, Indices(sites_).first(slots_));
  trial_.prices = best_.prices;
  evaluate();
  best_ = trial_;
  direction_ = shortfalls_;
  step_ = 0.1;
}

void LagrangianBound::measure(Indices sites) {
  const Columns& columns = landscape_.columns();
  const CostProblem& problem = landscape_.problem();
  const std::size_t cycles = columns.holds_all(sites)
                                 ? 4 * problem.clients() / slots_ + 20
                                 : problem.clients() * problem.source().cycles();
  problem.workers.for_ranges({sites.size(), cycles}, [&](Range range) {
    const Ticks* const prices = trial_.prices.data();
    for (const Index site : sites.subspan(range.begin, range.size())) {
      Ticks surplus = 0;
      for (const Entry entry : columns.read(site, scratches_[range.worker].column)) {
        surplus += std::max<Ticks>(prices[entry.client] - entry.cost, 0);
      }
      trial_.surpluses[site] = surplus;
    }
  });
}

void LagrangianBound::evaluate() {
  measure(sites_);
  const auto last = sites_.begin() + static_cast<std::ptrdiff_t>(slots_ - 1);
  std::ranges::nth_element(sites_.begin() + static_cast<std::ptrdiff_t>(landscape_.fixed()), last,
                           sites_.end(), {},
                           [&](Index site) { return std::pair(-trial_.surpluses[site], site); });
  trial_.least_chosen_surplus = trial_.surpluses[*last];

  trial_.value = 0;
  for (const Ticks price : trial_.prices) trial_.value += price;
  std::ranges::fill(shortfalls_, 1);
  for (const Index site : Indices(sites_).first(slots_)) {
    trial_.value = std::max(trial_.value - trial_.surpluses[site], -kTooManyTicks);
    for (const Entry entry : landscape_.columns().read(site, scratches_.front().column)) {
      shortfalls_[entry.client] -= entry.cost < trial_.prices[entry.client] ? 1 : 0;
    }
  }
}

bool LagrangianBound::has_stalled() const { return step_ < 5e-4; }

void LagrangianBound::improve(std::size_t steps, Ticks loss, Ticks enough) {
  const Horizons& horizons = landscape_.horizons();
  const std::size_t clients = horizons.clients();
  for (; steps > 0 && best_.value < enough && !has_stalled(); --steps) {
    // A price at the end of its range cannot move, and must not shorten the others' steps.
    double length = 0;
    for (std::size_t i = 0; i < clients; ++i) {
      const bool is_blocked =
          direction_[i] > 0 ? best_.prices[i] >= horizons[i] : best_.prices[i] == 0;
      length += is_blocked ? 0 : direction_[i] * direction_[i];
    }
    // Aims a little above the loss, so that steps do not vanish as the bound nears it.
    const double gap = static_cast<double>(loss) * 1.001 - static_cast<double>(best_.value);
    const double stride = step_ * gap / std::max(length, 1e-3);
    for (std::size_t i = 0; i < clients; ++i) {
      const double price = static_cast<double>(best_.prices[i]) + stride * direction_[i];
      trial_.prices[i] = std::min(to_ticks(std::max(price, 0.0), 1), horizons[i]);
    }
    evaluate();
    double agreement = 0;
    for (std::size_t i = 0; i < clients; ++i) {
      agreement += direction_[i] * shortfalls_[i];
      direction_[i] += 0.1 * (shortfalls_[i] - direction_[i]);
    }
    if (trial_.value > best_.value) {
      best_ = trial_;
      failures_ = 0;
      if (agreement >= 0) step_ = std::min(step_ * 1.1, 2.0);
    } else if (++failures_ % 20 == 0) {
      step_ *= 0.66;
    }
  }
}

bool LagrangianBound::take_in_others() {
  std::vector<bool> is_known(trial_.surpluses.size());
  for (const Index site : sites_) is_known[site] = true;
  std::vector<Index> others;
  for (Index site = 0; site < is_known.size(); ++site) {
    if (!is_known[site]) others.push_back(site);
  }
  trial_.prices = best_.prices;
  landscape_.columns().fetch_in_turns(others, Indices(sites_).first(slots_),
                                      [&](std::size_t, Indices some) { measure(some); });
  std::erase_if(others,
                [&](Index site) { return trial_.surpluses[site] <= best_.least_chosen_surplus; });
  if (others.empty()) return false;
  std::ranges::sort(others, {},
                    [&](Index site) { return std::pair(-trial_.surpluses[site], site); });
  others.resize(std::min(others.size(), std::max(slots_, sites_.size() / 2)));
  sites_.insert(sites_.end(), others.begin(), others.end());
  restart();
  return true;
}

std::vector<Index> LagrangianBound::chosen() const {
  std::vector<Index> sites(sites_.begin(), sites_.begin() + static_cast<std::ptrdiff_t>(slots_));
  std::sort(sites.begin() + static_cast<std::ptrdiff_t>(landscape_.fixed()), sites.end());
  return sites;
}

std::vector<Index> LagrangianBound::core(Ticks loss, std::size_t count) const {
  std::vector<Index> sites;
  std::ranges::copy_if(sites_, std::back_inserter(sites), [&](Index site) {
    return best_.value + (best_.least_chosen_surplus - best_.surpluses[site]) < loss;
  });
  std::ranges::sort(sites, {}, [&](Index site) { return std::pair(-best_.surpluses[site], site); });
  sites.resize(std::min(count, sites.size()));
  return sites;
}

}  // namespace nucleate
