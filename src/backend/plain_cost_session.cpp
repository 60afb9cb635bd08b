#include "backend/plain_cost_session.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <numeric>

#include "backend/nearest_few.hpp"
#include "backend/sources/matrix_source.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kLine = 512;

/// Calls `use(client place, site place, rank)` for every pair, reading along the source's memory.
template <class Use>
void for_each_rank(const CostSource& source, Indices clients, Indices sites, const Use& use) {
  const bool by_site = source.lies_by_site() || sites.size() < 8;
  const Indices outer = by_site ? sites : clients;
  const Indices inner = by_site ? clients : sites;
  std::array<double, kLine> ranks;
  for (std::size_t first = 0; first < inner.size(); first += kLine) {
    const Indices line = inner.subspan(first, std::min(kLine, inner.size() - first));
    for (std::size_t at = 0; at < outer.size(); ++at) {
      if (by_site) {
        source.ranks({line, outer.subspan(at, 1)}, ranks.data());
        for (std::size_t i = 0; i < line.size(); ++i) use(first + i, at, ranks[i]);
      } else {
        source.ranks({outer.subspan(at, 1), line}, ranks.data());
        for (std::size_t i = 0; i < line.size(); ++i) use(at, first + i, ranks[i]);
      }
    }
  }
}

}  // namespace

PlainCostSession::PlainCostSession(std::unique_ptr<CostSource> source, std::string_view device,
                                   Workers& workers)
    : source_(std::move(source)),
      device_(device),
      workers_(workers),
      all_clients_(source_->clients()) {
  std::ranges::iota(all_clients_, 0);
}

Nearest PlainCostSession::nearest(Indices clients, Indices sites, std::size_t depth) {
  std::vector<Index> slots(sites.size());
  std::ranges::iota(slots, 0);
  // In their own order, which the hardware can prefetch. A few clients would not repay the sorting.
  if (clients.size() >= 16) std::ranges::sort(slots, {}, [&](Index slot) { return sites[slot]; });
  std::vector<Index> sorted(sites.size());
  std::ranges::transform(slots, sorted.begin(), [&](Index slot) { return sites[slot]; });
  Nearest nearest = NearestFew::blank(clients.size(), depth);
  workers_.for_ranges({clients.size(), sites.size() * source_->cycles()}, [&](Range range) {
    for_each_rank(*source_, clients.subspan(range.begin, range.size()), sorted,
                  [&](std::size_t client, std::size_t place, double rank) {
                    NearestFew(nearest, range.begin + client).offer(slots[place], rank);
                  });
    for (std::size_t i = range.begin; i < range.end; ++i) NearestFew(nearest, i).finish(*source_);
  });
  return nearest;
}

void PlainCostSession::near_pairs(Indices clients, const double* radii, Indices sites,
                                  const PairSink& sink) {
  std::mutex mutex;
  workers_.for_ranges({clients.size(), sites.size() * source_->cycles()}, [&](Range range) {
    const Indices part = clients.subspan(range.begin, range.size());
    for_each_rank(*source_, part, sites, [&](std::size_t client, std::size_t site, double rank) {
      const double cost = source_->cost_of(rank);
      if (cost >= radii[part[client]]) return;
      const std::scoped_lock lock(mutex);
      sink(part.subspan(client, 1), sites.subspan(site, 1), &cost);
    });
  });
}

void PlainCostSession::bound_sums(std::span<const CostGroup> groups, const Weights& weights) {
  const auto add_up = [&](const GroupPart& part, std::size_t /*worker*/) {
    const Indices clients = part.group->clients;
    double* const sums = part.group->sums + part.first_site;
    std::fill_n(sums, part.site_count, 0);
    for_each_rank(*source_, clients, part.group->sites.subspan(part.first_site, part.site_count),
                  [&](std::size_t client, std::size_t site, double rank) {
                    sums[site] += weights[clients[client]] * source_->cost_of(rank);
                  });
    const double rounding = 0x1p-51 * static_cast<double>(clients.size());
    for (std::size_t i = 0; i < part.site_count; ++i) sums[i] *= 1 - rounding;
  };
  // A slow source is cut finer, so that a cancellation is noticed.
  const std::size_t width = std::clamp<std::size_t>(2048 / source_->cycles(), 1, 128);
  for_group_parts(groups, width, source_->cycles(), workers_, add_up);
}

std::vector<Ticks> PlainCostSession::bound_profits(Indices sites, const Standing& /*standing*/) {
  std::vector<Ticks> bounds(sites.size(), std::numeric_limits<Ticks>::max());
  return bounds;
}

void PlainCostSession::check_unread_costs() {
  if (const auto* matrix = dynamic_cast<const MatrixSource*>(source_.get())) matrix->check_all();
}

void for_group_parts(std::span<const CostGroup> groups, std::size_t width,
                     std::size_t cycles_per_pair, Workers& workers,
                     const std::function<void(const GroupPart&, std::size_t)>& body) {
  std::vector<GroupPart> parts;
  std::size_t most_pairs = 0;
  for (const CostGroup& group : groups) {
    for (std::size_t first = 0; first < group.sites.size(); first += width) {
      parts.push_back({&group, first, std::min(width, group.sites.size() - first)});
      most_pairs = std::max(most_pairs, parts.back().site_count * group.clients.size());
    }
  }
  workers.for_ranges({parts.size(), most_pairs * cycles_per_pair}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) body(parts[i], range.worker);
  });
}

}  // namespace nucleate
