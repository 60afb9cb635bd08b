#include "backend/cpu/medoids/row_searches.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/nearest_few.hpp"
#include "backend/plain_cost_session.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kNearestRows = 32;
constexpr std::size_t kNearestSites = RowScreen::kTileBounds / kNearestRows;

struct alignas(kCacheLine) Tightness {
  double bounds = 0;
  double costs = 0;
};

/// One client against one run of sites.
struct NearestRow {
  Indices client;
  Indices sites;
  std::size_t first_slot;
  float* bounds;  ///< Padded to whole panels.
};

/// Measures the sites of the least bounds first, and then those that their costs do not rule out.
void settle_nearest(const RowSource& source, const RowScreen& screen, const NearestRow& row,
                    std::size_t leaders, NearestFew few, Tightness& tightness) {
  constexpr float kTaken = std::numeric_limits<float>::infinity();
  const std::size_t count = row.sites.size();
  std::array<std::uint32_t, kNearestSites + kFloatPadding> places;
  std::array<Index, kNearestSites> sites;
  std::array<double, kNearestSites> ranks;
  const auto measure = [&](std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) sites[i] = row.sites[places[i]];
    if (size > 0) source.ranks({row.client, {sites.data(), size}}, ranks.data());
    for (std::size_t i = 0; i < size; ++i) few.offer(row.first_slot + places[i], ranks[i]);
  };
  std::fill(row.bounds + count, row.bounds + round_up(count, kPanelWidth), kTaken);
  for (std::size_t i = 0; i < leaders; ++i) {
    places[i] = static_cast<std::uint32_t>(screen.kernels().place_of_least(row.bounds, count));
    tightness.bounds += std::exchange(row.bounds[places[i]], kTaken);
  }
  measure(leaders);
  for (std::size_t i = 0; i < leaders; ++i) tightness.costs += source.cost_of(ranks[i]);
  const float limit = std::min(limit_of(source.cost_of(few.worst()), screen.unit()),
                               std::numeric_limits<float>::max());
  measure(screen.kernels().places_at_most(row.bounds, count, limit, places.data()));
}

}  // namespace

Nearest find_nearest(const RowSource& source, RowScreen& screen, Indices clients, Indices sites,
                     std::size_t depth, Workers& workers) {
  Nearest nearest = NearestFew::blank(clients.size(), depth);
  std::vector<Tightness> tightness(workers.count());
  const auto search = [&](std::size_t begin, std::size_t end) {
    screen.prepare();
    const PackedSites packed = screen.pack_all(sites);
    const std::size_t cycles =
        sites.size() * screen.sixteenths_of_a_cycle() / 16 + (depth + 2) * source.cycles();
    workers.for_ranges({end - begin, cycles}, [&](Range range) {
      for (std::size_t first = begin + range.begin; first < begin + range.end;
           first += kNearestRows) {
        const Indices rows =
            clients.subspan(first, std::min(kNearestRows, begin + range.end - first));
        for (std::size_t slot = 0; slot < sites.size(); slot += kNearestSites) {
          const Indices run = block_of(sites, slot / kNearestSites, kNearestSites);
          const Tile tile = screen.bound(rows, packed, slot / kPanelWidth,
                                         ceil_div(run.size(), kPanelWidth), range.worker);
          for (std::size_t i = 0; i < rows.size(); ++i) {
            settle_nearest(source, screen,
                           {rows.subspan(i, 1), run, slot, tile.bounds + i * tile.stride},
                           slot == 0 ? depth : 0, {nearest, first + i}, tightness[range.worker]);
          }
        }
        for (std::size_t i = 0; i < rows.size(); ++i) NearestFew(nearest, first + i).finish(source);
      }
    });
  };
  // The first clients show whether the screen is fine enough for the others.
  const std::size_t trial = clients.size() > 4096 ? 256 : 0;
  if (trial > 0) {
    search(0, trial);
    Tightness total;
    for (const Tightness& part : tightness)
      total = {total.bounds + part.bounds, total.costs + part.costs};
    screen.review(total.bounds, total.costs);
  }
  search(trial, clients.size());
  return nearest;
}

void bound_sums_by_tiles(RowScreen& screen, std::span<const CostGroup> groups,
                         const Weights& weights, Workers& workers) {
  constexpr std::size_t kWidth = RowScreen::kTileRows;
  // Floats hold the weights as shares of this, and their products with any bound.
  const double heaviest = weights.magnitudes().largest * (1 << 10);
  const auto add_up = [&](const GroupPart& part, std::size_t worker) {
    const CostGroup& group = *part.group;
    const PackedSites& packed =
        screen.pack(group.sites.subspan(part.first_site, part.site_count), worker);
    std::array<double, kWidth> sums{};
    std::array<float, kWidth> shares{};
    for (std::size_t block = 0; block * kWidth < group.clients.size(); ++block) {
      const Indices rows = block_of(group.clients, block, kWidth);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double share = weights[rows[i]] * (1 / heaviest);
        shares[i] = share > 0x1p-80 ? static_cast<float>(share) : 0;
      }
      screen.kernels().add_rows(screen.bound(rows, packed, worker), shares.data(), sums.data());
    }
    const double underflow = 0x1p-140 * static_cast<double>(group.clients.size());
    for (std::size_t i = 0; i < part.site_count; ++i) {
      const double sum = std::max(sums[i] * (1 - 0x1p-16) - underflow, 0.0);
      group.sums[part.first_site + i] = sum / screen.unit() * heaviest;
    }
  };
  screen.prepare();
  for_group_parts(groups, kWidth, ceil_div(screen.sixteenths_of_a_cycle(), 16), workers, add_up);
}

}  // namespace nucleate::cpu
