#include <algorithm>
#include <array>
#include <mutex>

#include "backend/assisted_cost_session.hpp"
#include "backend/cuda/cost_tiles.hpp"
#include "backend/cuda/cuda_back_end.hpp"

namespace nucleate::cuda {
namespace {

using List = CostTiles::List;

class CardCostSession final : public AssistedCostSession {
 public:
  CardCostSession(const CostJob& job, const Device& device, std::unique_ptr<CostSession> host,
                  Workers& workers)
      : AssistedCostSession(std::move(host), device),
        card_(device, workers),
        max_memory_(job.budget.is_limited() ? std::max<std::size_t>(job.budget.spare(), 1) : 0) {}

  std::string_view device() const override { return card_.name(); }

  void near_pairs(Indices clients, const double* radii, Indices sites,
                  const PairSink& sink) override {
    if (is_small(clients.size() * sites.size()))
      return host().near_pairs(clients, radii, sites, sink);
    std::vector<double> own_radii(clients.size());
    std::ranges::transform(clients, own_radii.begin(), [&](Index client) { return radii[client]; });
    const double* radii_on_card = doubles_.copy_of(card_, own_radii);
    const List client_list = send(clients_, clients);
    const Collector found{pairs_.reserve(card_, tiles().most_pairs()), counters_.zeros(card_, 1)};
    for_parts(send(sites_, sites), tiles().most_sites(), [&](std::size_t, List some) {
      tiles().for_each(client_list, some, [&](std::size_t first, BoundCosts tile) {
        tile.radii = radii_on_card + first;
        tile.near_pairs = found;
        tiles().launch(tile);
        card_.download(found.list, card_.take(found.count), sizeof(Index),
                       [&](auto, std::size_t count, const void* codes) {
                         measure({static_cast<const Index*>(codes), count}, clients.subspan(first),
                                 some.host, sink);
                       });
      });
    });
  }

  std::vector<Ticks> bound_profits(Indices sites, const Standing& standing) override {
    const std::size_t count = rows().clients();
    if (is_small(count * sites.size())) return host().bound_profits(sites, standing);
    const std::size_t slots = standing.removals.size();
    const List clients = send(clients_, all_clients());
    const Service* services = services_.copy_of(card_, standing.clients);
    const double* radii = doubles_.copy_of(card_, {standing.radii, count});
    const double* ticks_per_cost = factors_.copy_of(card_, {standing.ticks_per_cost, count});
    Ticks* removals = ticks_.reserve(card_, slots + sites.size());
    card_.copy(removals, standing.removals.data(), slots);
    Ticks* profits = removals + slots;
    const std::size_t width =
        std::clamp<std::size_t>(tiles().most_pairs() / (1 + slots), 1, tiles().most_sites());
    for_parts(send(sites_, sites), width, [&](std::size_t first_site, List some) {
      Counter* reliefs = counters_.zeros(card_, (1 + slots) * some.host.size());
      tiles().for_each(clients, some, [&](std::size_t first, BoundCosts tile) {
        tile.radii = radii + first;
        tile.services = services + first;
        tile.ticks_per_cost = ticks_per_cost + first;
        tile.reliefs = reliefs;
        tiles().launch(tile);
      });
      card_.queue().launch(BestProfit{reliefs, some.host.size(), removals, slots,
                                      standing.cheapest_removal, profits + first_site},
                           some.host.size());
    });
    std::vector<Ticks> bounds(sites.size());
    card_.copy(bounds.data(), profits, bounds.size());
    return bounds;
  }

 private:
  bool find_leaders(Indices clients, Indices sites, const LeaderSink& sink) override {
    if (sites.size() > tiles().most_sites()) return false;
    constexpr std::size_t kLeaders = FindLeaders::kLeaders;
    tiles().for_each(
        send(clients_, clients), send(sites_, sites), [&](std::size_t first, BoundCosts tile) {
          const std::size_t count = tile.clients.count;
          tile.bounds = doubles_.reserve(card_, count * sites.size());
          tiles().launch(tile);
          std::vector<Leader> leaders(count * kLeaders);
          Leader* found = leaders_.reserve(card_, leaders.size());
          card_.queue().launch(FindLeaders{tile.bounds, sites.size(), found}, count);
          card_.copy(leaders.data(), found, leaders.size());
          card_.workers().for_ranges({count, 3 * rows().cycles()}, [&](Range range) {
            for (std::size_t i = range.begin; i < range.end; ++i) {
              sink(first + i, {&leaders[i * kLeaders], std::min(kLeaders, sites.size())});
            }
          });
        });
    return true;
  }

  /// Made on first use, since some searches need only the host and the k-means engine.
  CostTiles& tiles() {
    if (!tiles_) tiles_.emplace(card_, rows(), card_.room(max_memory_));
    return *tiles_;
  }

  List send(Scratch<Index>& scratch, Indices list) { return {list, scratch.copy_of(card_, list)}; }

  template <class Use>
  static void for_parts(List sites, std::size_t width, const Use& use) {
    for (std::size_t first = 0; first < sites.host.size(); first += width) {
      use(first, sites.part(first, std::min(width, sites.host.size() - first)));
    }
  }

  /// `codes` are as in `BoundCosts::near_pairs`.
  void measure(Indices codes, Indices clients, Indices sites, const PairSink& sink) {
    constexpr std::size_t kBatch = 256;
    std::mutex mutex;
    card_.workers().for_ranges({codes.size(), rows().cycles(), kBatch}, [&](Range range) {
      std::array<Index, kBatch> near_clients;
      std::array<Index, kBatch> near_sites;
      std::array<double, kBatch> costs;
      for (std::size_t i = 0; i < range.size(); ++i) {
        near_clients[i] = clients[codes[range.begin + i] / sites.size()];
        near_sites[i] = sites[codes[range.begin + i] % sites.size()];
      }
      const Indices some_clients(near_clients.data(), range.size());
      const Indices some_sites(near_sites.data(), range.size());
      rows().costs({some_clients, some_sites}, costs.data());
      const std::scoped_lock lock(mutex);
      sink(some_clients, some_sites, costs.data());
    });
  }

  /// All the groups' lists go up together, and their sums come down together.
  bool sum_bounds(std::span<const CostGroup> groups, const Weights& weights) override {
    std::vector<Index> all_clients;
    std::vector<Index> all_sites;
    std::vector<double> all_weights;
    for (const CostGroup& group : groups) {
      all_clients.insert(all_clients.end(), group.clients.begin(), group.clients.end());
      all_sites.insert(all_sites.end(), group.sites.begin(), group.sites.end());
      for (const Index client : group.clients) all_weights.push_back(weights[client]);
    }
    const List clients = send(clients_, all_clients);
    const List sites = send(sites_, all_sites);
    const double* weights_on_card = factors_.copy_of(card_, all_weights);
    double* sums_on_card = doubles_.zeros(card_, all_sites.size());
    for (std::size_t client_at = 0, site_at = 0; const CostGroup& group : groups) {
      for_parts(sites.part(site_at, group.sites.size()), tiles().most_sites(),
                [&](std::size_t first_site, List some) {
                  tiles().for_each(clients.part(client_at, group.clients.size()), some,
                                   [&](std::size_t first, BoundCosts tile) {
                                     tile.weights = weights_on_card + client_at + first;
                                     tile.sums = sums_on_card + site_at + first_site;
                                     tiles().launch(tile);
                                   });
                });
      client_at += group.clients.size();
      site_at += group.sites.size();
    }
    std::vector<double> sums(all_sites.size());
    card_.copy(sums.data(), sums_on_card, sums.size());
    for (const double* sum = sums.data(); const CostGroup& group : groups) {
      const double rounding = 0x1p-51 * static_cast<double>(group.clients.size());
      for (std::size_t i = 0; i < group.sites.size(); ++i) group.sums[i] = *sum++ * (1 - rounding);
    }
    return true;
  }

  Card card_;
  std::size_t max_memory_;
  std::optional<CostTiles> tiles_;
  Scratch<Index> clients_;
  Scratch<Index> sites_;
  Scratch<Index> pairs_;
  Scratch<double> doubles_;
  Scratch<double> factors_;
  Scratch<Counter> counters_;
  Scratch<Ticks> ticks_;
  Scratch<Service> services_;
  Scratch<Leader> leaders_;
};

}  // namespace

std::unique_ptr<CostSession> open_cost_session(const CostJob& job, const Device& device,
                                               std::unique_ptr<CostSession> on_host,
                                               Workers& workers) {
  return std::make_unique<CardCostSession>(job, device, std::move(on_host), workers);
}

}  // namespace nucleate::cuda
