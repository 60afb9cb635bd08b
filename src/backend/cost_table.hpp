// Every exact cost of a small problem, on the host. At that size, adding up all pairs takes less
// time than setting up the screens that would skip most of them.
#pragma once

#include <array>
#include <vector>

#include "backend/sources/cost_source.hpp"
#include "backend/swap_block.hpp"
#include "core/buffer.hpp"
#include "core/memory_budget.hpp"
#include "core/weights.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// For each client, the weighted costs of its two cheapest open sites, and the slot of the first.
struct TwoCheapest {
  std::vector<double> firsts;
  std::vector<double> seconds;
  std::vector<Index> slots;
};

/// For the calling thread. If the budget has no room for the costs, it computes them again whenever
/// they are read.
class CostTable final : public CostSource {
 public:
  /// Sites lie in blocks of this many, client by client.
  static constexpr std::size_t kBlock = kSwapBlock;

  /// For each site of a block, the slot that it had best take, and the loss after that.
  struct Swaps {
    std::array<double, kBlock> losses;
    std::array<std::int64_t, kBlock> slots;
  };

  /// One site's costs, until a site of another block is asked for.
  struct Column {
    const double* costs;
    double operator[](std::size_t client) const { return costs[client * kBlock]; }
  };

  /// What it takes without the costs.
  static std::size_t least_bytes(std::size_t clients, std::size_t slots);

  /// The clients are the sites.
  CostTable(const CostSource& source, WeighSwaps weigh_swaps, MemoryBudget& budget,
            Workers& workers);

  /// Whether the costs are stored. If so, all have been read and checked.
  bool holds_all() const { return lease_ != nullptr; }

  Column column(Index site) { return {block(site / kBlock) + site % kBlock}; }
  // As a source, it has the costs and not their ranks.
  void ranks(Pairs pairs, double* out) const override;
  void all_costs(Indices clients, Indices sites, double* out) const override;
  std::size_t cycles() const override { return holds_all() ? 4 : source_.cycles(); }
  double at(Index client, Index site) const {
    return holds_all() ? costs_[offset(client, site)] : source_.cost(client, site);
  }

  /// For the block of that index, with `slots` open sites. Losses add up in the clients' order.
  Swaps weigh(std::size_t index, const TwoCheapest& cheapest, std::size_t slots,
              const Weights& weights);

 private:
  std::size_t offset(std::size_t client, std::size_t site) const {
    return (site / kBlock * indices_.size() + client) * kBlock + site % kBlock;
  }
  const double* block(std::size_t index);
  void fill_all(Workers& workers);
  /// Stores the costs of two runs, which lie client by client; and their mirror image, if
  /// `mirrors`.
  void keep(Indices clients, Indices sites, const double* tile, bool mirrors);

  const CostSource& source_;
  WeighSwaps weigh_swaps_;
  std::vector<Index> indices_;
  MemoryBudget::Lease lease_;
  Buffer<double> costs_;
  std::size_t only_block_ = ~std::size_t{0};  ///< Unless it holds all.
  std::vector<double> extras_;
};

}  // namespace nucleate
