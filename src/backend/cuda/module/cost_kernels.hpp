// Lower bounds on the costs between clients and sites, and what medoid search makes of them.
#pragma once

#include "backend/cuda/module/warp.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cuda {

/// The sum of squares by the triangle inequality on the coded rows, or -1 if that is too loose.
__device__ inline double squares_by_codes(const Products& products, std::size_t client,
                                          std::size_t site) {
  const CodeInfo a = products.row_infos[client];
  const CodeInfo b = products.target_infos[site];
  const float product =
      static_cast<float>(products.values[client * products.stride + site]) * (a.scale * b.scale);
  const float coded = (a.coded_squares + b.coded_squares) * (1 - 0x1p-18F) - 2 * product - 1e-30F;
  const float apart = std::sqrt(std::max(coded, 0.0F)) * (1 - 0x1p-20F);
  const float slack = a.residual + b.residual;
  if (!(apart > 32 * slack)) return -1;
  const double distance = static_cast<double>(apart - slack) / products.unit;
  return distance * distance;
}

__device__ inline double bound_cost(const BoundCosts& k, std::size_t client, std::size_t site) {
  const std::size_t i = pick(k.clients.picks, client);
  const std::size_t j = pick(k.sites.picks, site);
  const std::size_t cols = k.clients.rows.cols;
  RowPair pair{nullptr, nullptr, 1, 1};
  if (k.clients.factors != nullptr)
    pair = {nullptr, nullptr, k.clients.factors[i], k.sites.factors[j]};
  TermSums sums{k.products.values == nullptr ? -1 : squares_by_codes(k.products, client, site), 0};
  if (sums.sum < 0) {
    sums.sum = 0;
    with_term(term_of(k.metric), [&](auto term) {
      constexpr Term kTerm = decltype(term)::value;
      with_pair(k.clients.rows, i, k.sites.rows, j, [&](const auto* x, const auto* y) {
        for (std::size_t col = 0; col < cols; ++col) {
          add_term<kTerm, double>(x[col], y[col], pair,
                                  kTerm == Term::capped ? k.column_factors[col] : 0, sums.sum,
                                  sums.count);
        }
      });
    });
  }
  // The terms are the reference's, but it adds them in another order.
  sums.sum = std::max(sums.sum * (1 - static_cast<double>(cols + 16) * 0x1p-51) - 1e-300, 0.0);
  if (k.metric == Metric::euclidean) return std::sqrt(sums.sum);
  if (k.metric != Metric::haversine) return rank_from_sums(k.metric, pair, sums, cols);
  // The start of the series for the arc over a chord, whose terms are all positive.
  const double x = sums.sum;
  return std::max(std::sqrt(x) * (1 + x * (1.0 / 24 + x * (3.0 / 640 + x * (5.0 / 7168)))) - 1e-14,
                  0.0);
}

__device__ inline void run(const BoundCosts& k, std::size_t item, unsigned /*lane*/) {
  const std::size_t sites = k.sites.count;
  const std::size_t site = item % sites;
  const std::size_t first = item / sites * BoundCosts::kRun;
  double sum = 0;
  Ticks gain = 0;
  for (std::size_t client = first; client < std::min(first + BoundCosts::kRun, k.clients.count);
       ++client) {
    const double bound = bound_cost(k, client, site);
    if (k.bounds != nullptr) k.bounds[client * sites + site] = bound;
    if (k.sums != nullptr) sum += k.weights[client] * bound;
    if (k.radii == nullptr || bound >= k.radii[client]) continue;
    if (k.reliefs == nullptr) {
      collect(k.near_pairs, client * sites + site);
      continue;
    }
    const Service service = k.services[client];
    const Relief relief = relief_of(service, to_ticks(bound, k.ticks_per_cost[client]));
    gain += relief.gain;
    atomicAdd(k.reliefs + (1 + std::size_t{service.slot}) * sites + site,
              static_cast<Counter>(relief.spared));
  }
  if (k.sums != nullptr) atomicAdd(k.sums + site, sum);
  if (gain != 0) atomicAdd(k.reliefs + site, static_cast<Counter>(gain));
}

__device__ inline void run(const FindLeaders& k, std::size_t client, unsigned lane) {
  const double* bounds = k.bounds + client * k.sites;
  Leader last{-1, 0};
  for (std::size_t rank = 0; rank < FindLeaders::kLeaders; ++rank) {
    double least = kInfinity;
    Counter place = k.sites;
    for (std::size_t site = lane; site < k.sites; site += kWarp) {
      const bool is_later =
          bounds[site] > last.bound || (bounds[site] == last.bound && site > last.place);
      if (!is_later || bounds[site] >= least) continue;
      least = bounds[site];
      place = site;
    }
    last.bound = least_of_lanes(least);
    last.place = least_of_lanes<Counter>(least == last.bound ? place : k.sites);
    if (lane == 0) k.leaders[client * FindLeaders::kLeaders + rank] = last;
  }
}

__device__ inline void run(const BestProfit& k, std::size_t site, unsigned /*lane*/) {
  Ticks best = -k.cheapest_removal;
  for (std::size_t slot = 0; slot < k.slots; ++slot) {
    best = std::max(best,
                    static_cast<Ticks>(k.reliefs[(1 + slot) * k.sites + site]) - k.removals[slot]);
  }
  k.profits[site] = best + static_cast<Ticks>(k.reliefs[site]);
}

}  // namespace nucleate::cuda
