#include "backend/cpu/medoids/pair_cache.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

constexpr Index kNowhere = std::numeric_limits<Index>::max();

/// Leaves a third for the exact costs that the search keeps.
std::size_t room_for(std::size_t pairs, std::size_t blocks, const MemoryBudget& budget) {
  const std::size_t wanted = 4 * pairs + blocks * PairPages::kPagePairs;
  return std::min(wanted, budget.spare() / 3 * 2 / PairPages::kPairBytes) * PairPages::kPairBytes;
}

}  // namespace

PairCache::PairCache(Indices sites, std::size_t width, std::size_t expected_pairs,
                     const CostSource& source, PairScanner& scanner, MemoryBudget& budget,
                     Workers& workers)
    : sites_(sites),
      positions_(source.sites(), kNowhere),
      width_(width),
      scanner_(scanner),
      workers_(workers),
      lease_(budget.take(room_for(expected_pairs, ceil_div(sites_.size(), width), budget))),
      pages_(ceil_div(sites_.size(), width), lease_.get_deleter().bytes),
      limits_(source.clients()),
      client_stamps_(source.clients()),
      stamps_(ceil_div(sites_.size(), width)) {
  for (Index at = 0; at < sites_.size(); ++at) positions_[sites_[at]] = at;
}

Indices PairCache::block(std::size_t index) const { return block_of(sites_, index, width_); }

std::optional<std::size_t> PairCache::first_block_of(Indices sites) const {
  const std::size_t first = positions_[sites.front()];
  const std::size_t end = first + sites.size();
  const bool is_whole = first % width_ == 0 && (end % width_ == 0 || end == sites_.size());
  if (end > sites_.size() || !is_whole || !std::equal(sites.begin(), sites.end(), &sites_[first])) {
    return std::nullopt;
  }
  return first / width_;
}

bool PairCache::covers(const float* limits) const {
  return std::equal(limits_.begin(), limits_.end(), limits, std::greater_equal{});
}

std::optional<PairCache::Place> PairCache::find(Index site) const {
  if (positions_[site] == kNowhere) return std::nullopt;
  const Place place{positions_[site] / width_, positions_[site] % width_};
  if (!is_kept(place.block) || stamps_[place.block] != stamp_) return std::nullopt;
  return place;
}

void PairCache::refresh(std::size_t first_block, std::size_t count, const float* limits) {
  if (stamp_ == 0 || !covers(limits)) {
    ++stamp_;
    for (std::size_t client = 0; client < limits_.size(); ++client) {
      if (limits[client] <= limits_[client]) continue;
      limits_[client] = limits[client];
      client_stamps_[client] = stamp_;
    }
  }
  std::uint32_t oldest = stamp_;
  for (std::size_t block = first_block; block < first_block + count; ++block) {
    if (is_kept(block)) oldest = std::min(oldest, stamps_[block]);
  }
  if (oldest < stamp_) refill(first_block, count, oldest);
}

void PairCache::refill(std::size_t first_block, std::size_t count, std::uint32_t since) {
  std::vector<Index> clients;
  for (Index client = 0; client < limits_.size(); ++client) {
    if (client_stamps_[client] > since) clients.push_back(client);
  }
  scanner_.aim(clients, limits_.data());
  const std::size_t cycles = scanner_.cycles(width_ * (clients.size() + 256));
  workers_.for_ranges({count, cycles}, [&](Range range) {
    for (std::size_t at = first_block + range.begin; at < first_block + range.end; ++at) {
      if (!is_kept(at)) continue;
      pages_.remove_newer(at, client_stamps_.data(), since);
      PairPicker::scan(scanner_, block(at), {}, range.worker,
                       [&](const PairList& pairs) { keep(at, pairs); });
      finish(at);
    }
  });
}

}  // namespace nucleate::cpu
