#include "kmedoids/swap/landscape.hpp"

namespace nucleate {

Landscape::Landscape(const CostProblem& problem, Indices start, const Nearest& nearest,
                     const Shape& shape)
    : problem_(problem),
      shape_(shape),
      start_(start.begin(), start.end()),
      horizons_(problem.weights, problem.clients(), start.size(), shape.most),
      columns_(problem, horizons_),
      earlier_horizons_(problem.clients()) {
  place_horizons(problem.session.all_clients(), start, nearest);
  for (Index client = 0; client < problem.clients(); ++client) {
    start_loss_ +=
        std::min(horizons_.ticks(client, nearest.costs[client * nearest.depth]), horizons_[client]);
  }
}

void Landscape::place_horizons(Indices clients, Indices sites, const Nearest& nearest) {
  for (std::size_t i = 0; i < clients.size(); ++i) {
    const std::size_t at = i * nearest.depth;
    earlier_horizons_[clients[i]] = horizons_[clients[i]];
    horizons_.place(clients[i], {&nearest.costs[at], nearest.depth}, sites[nearest.slots[at]],
                    shape_.reach);
  }
}

Solution Landscape::solution_of(std::vector<Index> sites) {
  columns_.fetch(sites, sites);
  return {horizons_, columns_, problem_.source().sites(), std::move(sites), shape_.fixed};
}

bool Landscape::reveal(Solution& solution) {
  std::vector<Index> clients;
  for (Index client = 0; client < problem_.clients(); ++client) {
    if (solution.service(client).first == horizons_[client] && problem_.weights[client] > 0 &&
        horizons_[client] < horizons_.most() && !solution.is_open(horizons_.witness(client))) {
      clients.push_back(client);
    }
  }
  if (!clients.empty()) place(solution, clients);
  return !clients.empty();
}

void Landscape::place(Solution& solution, Indices clients) {
  const Indices sites = solution.sites();
  const Nearest nearest = problem_.session.nearest(clients, sites, depth_for(sites));
  place_horizons(clients, sites, nearest);
  solution.relist(clients, nearest);
  columns_.update(clients, earlier_horizons_);
}

}  // namespace nucleate
