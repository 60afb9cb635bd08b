#include "backend/cost_table.hpp"

#include <numeric>
#include <utility>

#include "core/arithmetic.hpp"

namespace nucleate {
namespace {

/// Few or slow costs need small tiles, to keep the threads busy and to notice a cancellation.
std::size_t tile_side(const CostSource& source) {
  return source.clients() < 512 || source.cycles() > 4096 ? 48 : 128;
}

}  // namespace

std::size_t CostTable::least_bytes(std::size_t clients, std::size_t slots) {
  return clients * sizeof(Index) + (clients + slots) * kBlock * sizeof(double);
}

CostTable::CostTable(const CostSource& source, WeighSwaps weigh_swaps, MemoryBudget& budget,
                     Workers& workers)
    : CostSource(source.clients(), source.sites()),
      source_(source),
      weigh_swaps_(weigh_swaps),
      indices_(source.clients()) {
  std::ranges::iota(indices_, 0);
  const std::size_t all = round_up(indices_.size(), kBlock) * indices_.size();
  lease_ =
      budget.take((all + workers.count() * tile_side(source) * tile_side(source)) * sizeof(double));
  costs_ = Buffer<double>(holds_all() ? all : kBlock * indices_.size());
  if (holds_all()) fill_all(workers);
}

void CostTable::fill_all(Workers& workers) {
  workers.report({"measuring"});
  const std::size_t side = tile_side(source_);
  const std::size_t runs = ceil_div(indices_.size(), side);
  const bool mirrors = source_.is_symmetric();
  std::vector<std::pair<Indices, Indices>> tiles;
  for (std::size_t i = 0; i < runs; ++i) {
    for (std::size_t j = mirrors ? i : 0; j < runs; ++j) {
      tiles.emplace_back(block_of(indices_, i, side), block_of(indices_, j, side));
    }
  }
  workers.for_ranges({tiles.size(), side * side * source_.cycles() / 4}, [&](Range range) {
    const Buffer<double> tile(side * side);
    for (const auto [clients, sites] : std::span(tiles).subspan(range.begin, range.size())) {
      source_.all_costs(clients, sites, tile.data());
      keep(clients, sites, tile.data(), mirrors && clients.front() != sites.front());
      workers.poll();
    }
  });
}

void CostTable::keep(Indices clients, Indices sites, const double* tile, bool mirrors) {
  // A short last block is filled up with zeros.
  const auto put = [&](Indices lines, Indices run, std::size_t line_step, auto run_step) {
    for (std::size_t first = 0; first < run.size(); first += kBlock) {
      double* __restrict out = &costs_[offset(lines.front(), run[first])];
      const std::size_t count = std::min(kBlock, run.size() - first);
      for (std::size_t i = 0; i < lines.size(); ++i, out += kBlock) {
        const double* from = tile + i * line_step + first * run_step;
        if (count < kBlock) {
          for (std::size_t j = 0; j < kBlock; ++j) out[j] = j < count ? from[j * run_step] : 0;
          continue;
        }
#pragma GCC unroll 16
        for (std::size_t j = 0; j < kBlock; ++j) out[j] = from[j * run_step];
      }
    }
  };
  put(clients, sites, sites.size(), std::integral_constant<std::size_t, 1>());
  if (mirrors) put(sites, clients, 1, sites.size());
}

const double* CostTable::block(std::size_t index) {
  if (holds_all()) return &costs_[offset(0, index * kBlock)];
  if (std::exchange(only_block_, index) != index) {
    std::array<Index, kBlock> sites;
    for (std::size_t i = 0; i < kBlock; ++i) {
      sites[i] = indices_[std::min(index * kBlock + i, indices_.size() - 1)];
    }
    source_.all_costs(indices_, sites, costs_.data());
  }
  return costs_.data();
}

void CostTable::ranks(Pairs pairs, double* out) const {
  for (std::size_t i = 0; i < pairs.size(); ++i) out[i] = at(pairs.client(i), pairs.site(i));
}

void CostTable::all_costs(Indices clients, Indices sites, double* out) const {
  if (!holds_all()) return source_.all_costs(clients, sites, out);
  for (const Index client : clients) {
    for (const Index site : sites) *out++ = costs_[offset(client, site)];
  }
}

CostTable::Swaps CostTable::weigh(std::size_t index, const TwoCheapest& cheapest, std::size_t slots,
                                  const Weights& weights) {
  extras_.resize(slots * kBlock);
  Swaps swaps;
  weigh_swaps_({.costs = block(index),
                .clients = indices_.size(),
                .weights = weights.data(),
                .firsts = cheapest.firsts.data(),
                .seconds = cheapest.seconds.data(),
                .slots = cheapest.slots.data(),
                .slot_count = slots,
                .extras = extras_.data()},
               swaps.losses.data(), swaps.slots.data());
  return swaps;
}

}  // namespace nucleate
