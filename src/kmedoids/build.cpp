// A row's gain only falls as medoids are added, so an old bound on it stays true. Each step
// therefore looks only at the rows whose bounds lead (Minoux, 1978).

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>

#include "kmedoids/most_central.hpp"
#include "kmedoids/starts.hpp"
#include "kmedoids/swap/horizons.hpp"

namespace nucleate {
namespace {

struct Gain {
  Ticks at_most;
  Index site;
  std::size_t as_of;  ///< The number of medoids when it was found.
  bool is_exact;

  bool operator<(const Gain& other) const {
    return std::tie(at_most, other.site) < std::tie(other.at_most, site);
  }
};

class Builder {
 public:
  Builder(const CostProblem& problem, Index first)
      : problem_(problem),
        radii_(problem.clients(), std::numeric_limits<double>::infinity()),
        services_(problem.clients()) {
    open(first);
  }

  const std::vector<Index>& medoids() const { return medoids_; }

  /// Returns false once the loss is zero.
  bool add_best() {
    if ((!grid_ || grid_->is_coarse_for(loss_)) && !start_afresh()) return false;
    while (!is_current(gains_.top()) || !gains_.top().is_exact) {
      is_current(gains_.top()) ? measure_leaders() : bound_leaders();
    }
    open(gains_.top().site);
    gains_.pop();
    return true;
  }

 private:
  bool is_current(const Gain& gain) const { return gain.as_of == medoids_.size(); }

  /// With ticks that suit the loss as it is now.
  bool start_afresh() {
    const double loss = total_cost(radii_, problem_.weights);
    if (loss == 0) return false;
    grid_.emplace(problem_.weights, problem_.clients(), 1, 2 * loss);
    for (const Index client : problem_.session.all_clients()) update_service(client);
    std::vector<bool> is_open(problem_.clients());
    for (const Index medoid : medoids_) is_open[medoid] = true;
    gains_ = {};
    for (const Index site : problem_.session.all_clients()) {
      if (!is_open[site]) gains_.push({kTooManyTicks, site, 0, false});
    }
    return true;
  }

  void update_service(Index client) {
    const Ticks cost = grid_ ? grid_->ticks(client, radii_[client]) : 0;
    loss_ += cost - services_[client].first;
    services_[client] = {cost, cost, 0, 0};
  }

  void open(Index site) {
    medoids_.push_back(site);
    problem_.session.near_pairs(problem_.session.all_clients(), radii_.data(), {&site, 1},
                                [&](Indices clients, Indices, const double* costs) {
                                  for (std::size_t i = 0; i < clients.size(); ++i) {
                                    double& radius = radii_[clients[i]];
                                    radius = std::min(radius, costs[i]);
                                    update_service(clients[i]);
                                  }
                                });
  }

  /// Takes up to `most` leading sites off the queue, while their gains are as `current` and
  /// inexact.
  std::vector<Index> take_leaders(bool current, std::size_t most) {
    std::vector<Index> sites;
    for (; !gains_.empty() && sites.size() < most; gains_.pop()) {
      const Gain& gain = gains_.top();
      if (is_current(gain) != current || (current && gain.is_exact)) break;
      sites.push_back(gain.site);
    }
    std::ranges::sort(sites);
    return sites;
  }

  void bound_leaders() {
    const std::vector<Index> sites = take_leaders(false, medoids_.size() == 1 ? 4096 : 128);
    const std::vector<Ticks> no_removal{0};
    const std::vector<Ticks> bounds = problem_.session.bound_profits(
        sites, {services_, grid_->ticks_per_cost(), radii_.data(), no_removal, 0});
    for (std::size_t i = 0; i < sites.size(); ++i) {
      gains_.push({bounds[i], sites[i], medoids_.size(), bounds[i] == 0});
    }
  }

  void measure_leaders() {
    const std::vector<Index> sites = take_leaders(true, 16);
    std::vector<Ticks> gains(sites.size());
    problem_.session.near_pairs(
        problem_.session.all_clients(), radii_.data(), sites,
        [&](Indices clients, Indices at, const double* costs) {
          for (std::size_t i = 0; i < clients.size(); ++i) {
            gains[std::ranges::lower_bound(sites, at[i]) - sites.begin()] +=
                relief_of(services_[clients[i]], grid_->ticks(clients[i], costs[i])).gain;
          }
        });
    for (std::size_t i = 0; i < sites.size(); ++i)
      gains_.push({gains[i], sites[i], medoids_.size(), true});
  }

  const CostProblem& problem_;
  Ticks loss_ = 0;
  std::optional<Horizons> grid_;  ///< For its ticks alone.
  std::vector<double> radii_;
  std::vector<Service> services_;
  std::vector<Index> medoids_;
  std::priority_queue<Gain> gains_;
};

}  // namespace

std::vector<Index> built_medoids(const CostProblem& problem, std::size_t count) {
  const Contest everyone{problem.session.all_clients(), problem.session.all_clients()};
  Builder builder(problem, most_central(problem, {&everyone, 1}).front());
  while (builder.medoids().size() < count) {
    problem.workers.report({"seeding", builder.medoids().size(), count});
    if (!builder.add_best()) break;
  }
  return filled_up(builder.medoids(), count);
}

}  // namespace nucleate
