#include "kmedoids/swap/relinking.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace nucleate {
namespace {

/// Sets of slots: first those of one solution, then those of the other.
class Regions {
 public:
  explicit Regions(std::size_t slots) : parents_(slots) { std::ranges::iota(parents_, 0); }

  Index find(Index slot) {
    while (parents_[slot] != slot) slot = parents_[slot] = parents_[parents_[slot]];
    return slot;
  }

  /// A region is named by its lowest slot, whatever the order of the joins.
  void join(Index a, Index b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<Index> parents_;
};

struct Step {
  Ticks profit = 0;
  std::ptrdiff_t sites_added = 0;
};

/// Pairs the best regions that add some number of sites with the best that remove as many.
std::vector<bool> choose_steps(const std::vector<Step>& steps) {
  std::vector<bool> is_taken(steps.size());
  std::map<std::ptrdiff_t, std::vector<std::pair<Ticks, Index>>> by_balance;
  for (Index region = 0; region < steps.size(); ++region) {
    const auto [profit, added] = steps[region];
    if (added == 0) is_taken[region] = profit > 0;
    if (added != 0) by_balance[added].emplace_back(-profit, region);
  }
  for (auto& [added, regions] : by_balance) std::ranges::sort(regions);
  for (const auto& [added, adding] : by_balance) {
    if (added < 0 || !by_balance.contains(-added)) continue;
    const auto& removing = by_balance.at(-added);
    for (std::size_t i = 0; i < std::min(adding.size(), removing.size()); ++i) {
      if (adding[i].first + removing[i].first >= 0) break;
      is_taken[adding[i].second] = is_taken[removing[i].second] = true;
    }
  }
  return is_taken;
}

}  // namespace

std::vector<Index> relink(const Solution& from, const Solution& towards, std::size_t clients) {
  const auto count = static_cast<Index>(from.sites().size());
  const auto leaves = [&](Index site) { return site != kNoSite && !towards.is_open(site); };
  const auto enters = [&](Index site) { return site != kNoSite && !from.is_open(site); };
  Regions regions(2 * count);
  std::vector<Ticks> profits(2 * count);
  for (Index client = 0; client < clients; ++client) {
    const Ticks profit = from.service(client).first - towards.service(client).first;
    const Index old_slot = from.service(client).slot;
    const Index new_slot = count + towards.service(client).slot;
    const bool loses_site = leaves(from.site_serving(client));
    const bool gains_site = enters(towards.site_serving(client));
    if (loses_site && gains_site) regions.join(old_slot, new_slot);
    if (loses_site || gains_site) profits[loses_site ? old_slot : new_slot] += profit;
  }

  std::vector<Step> steps(2 * count);
  for (Index slot = 0; slot < 2 * count; ++slot) {
    Step& step = steps[regions.find(slot)];
    step.profit += profits[slot];
    if (slot < count && leaves(from.sites()[slot])) --step.sites_added;
    if (slot >= count && enters(towards.sites()[slot - count])) ++step.sites_added;
  }
  const std::vector<bool> is_taken = choose_steps(steps);

  std::vector<Index> sites = from.sites();
  Index vacant = 0;
  for (Index slot = 0; slot < count; ++slot) {
    if (!enters(towards.sites()[slot]) || !is_taken[regions.find(count + slot)]) continue;
    while (!leaves(from.sites()[vacant]) || !is_taken[regions.find(vacant)]) ++vacant;
    sites[vacant++] = towards.sites()[slot];
  }
  return sites;
}

}  // namespace nucleate
