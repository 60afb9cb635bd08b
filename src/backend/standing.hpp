// The arithmetic of a swap (Resende and Werneck, 2007), shared by the search and the back ends.
// Opening a site and closing a slot has the profit: gain + spared(slot) - removal(slot).
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "backend/sources/cost_source.hpp"
#include "core/on_any_device.hpp"

namespace nucleate {

/// A weighted cost, rounded down to a whole number of the search's units, so that sums are exact.
using Ticks = std::int64_t;

/// Above any sum of one cost for each client.
inline constexpr Ticks kTooManyTicks = Ticks{1} << 61;

/// Never falls as the cost grows. An infinite cost gives too many, even with a factor of 0.
NUCLEATE_ANY_DEVICE inline Ticks to_ticks(double cost, double ticks_per_cost) {
  return static_cast<Ticks>(std::min(static_cast<double>(kTooManyTicks), cost * ticks_per_cost));
}

/// A client's two cheapest open sites. No cost counts as more than that at the client's radius.
struct Service {
  Ticks first;
  Ticks second;
  Index slot;  ///< Of the cheapest; one past the last slot if none is within the radius.
  Index link;  ///< For the owner's use.
};

/// What a new site is worth to one client.
struct Relief {
  Ticks gain;    ///< Whichever slot closes.
  Ticks spared;  ///< More, if the client's own slot closes.
};

NUCLEATE_ANY_DEVICE inline Relief relief_of(const Service& service, Ticks cost) {
  const Ticks kept = std::max(cost, service.first);
  return {kept - cost, std::max<Ticks>(service.second - kept, 0)};
}

/// A solution, as far as the profits of swaps depend on it.
struct Standing {
  std::span<const Service> clients;
  const double* ticks_per_cost;     ///< For each client.
  const double* radii;              ///< For each client: no site this far can matter to it.
  std::span<const Ticks> removals;  ///< The loss from closing each slot; and one for no slot.
  Ticks cheapest_removal;
};

}  // namespace nucleate
