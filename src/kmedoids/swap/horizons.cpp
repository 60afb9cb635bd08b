#include "kmedoids/swap/horizons.hpp"

#include "core/errors.hpp"
#include "core/mass.hpp"

namespace nucleate {

Horizons::Horizons(const Weights& weights, std::size_t clients, std::size_t slots, double most)
    : weights_(weights),
      scale_(mass_scale(most, std::max(clients, slots)) / 4),
      most_(static_cast<Ticks>(most * scale_)),
      ticks_per_cost_(clients),
      limits_(clients),
      radii_(clients),
      witnesses_(clients, kNoSite) {
  check_searchable(most);
  for (std::size_t client = 0; client < clients; ++client) {
    ticks_per_cost_[client] = weights[client] * scale_;
  }
}

void Horizons::place(Index client, std::span<const double> costs, Index nearest, double reach) {
  witnesses_[client] = nearest;
  if (weights_[client] == 0) return;
  Ticks limit = most_;
  if (costs.size() > 1) {
    const Ticks second = ticks(client, costs[1]);
    const Ticks beyond = ticks(client, costs.back()) - second;
    limit = second + std::min(to_ticks(static_cast<double>(beyond), reach), beyond);
  }
  limits_[client] = limit;
  radii_[client] =
      limit == 0 ? 0
                 : static_cast<double>(limit) / ticks_per_cost_[client] * (1 + 0x1p-50) + 1e-300;
  // Only for speed: a radius that is rounded up lets in every pair that ties with the last cost.
  if (ticks(client, costs.back()) >= limit) radii_[client] = std::min(radii_[client], costs.back());
}

}  // namespace nucleate
