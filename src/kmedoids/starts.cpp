#include "kmedoids/starts.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "backend/seed_distances.hpp"
#include "core/errors.hpp"
#include "core/sorting.hpp"
#include "kmeans/seeding.hpp"
#include "kmedoids/alternate.hpp"
#include "kmedoids/engine.hpp"
#include "kmedoids/guests.hpp"
#include "seeding/seeding.hpp"

namespace nucleate {
namespace {

std::vector<Index> as_indices(const Rows& rows) { return {rows.begin(), rows.end()}; }

/// The costs, unless they are distances that a screen can spare.
const CostSource* matrix_of(const CostProblem& problem) {
  if (problem.table != nullptr) return problem.table;
  return problem.rows() == nullptr ? &problem.source() : nullptr;
}

class CostsToSeeds final : public SeedSpace {
 public:
  CostsToSeeds(const CostProblem& problem, bool greedy)
      : problem_(problem),
        by_rows_(greedy ? nullptr : matrix_of(problem)),
        distances_(problem.clients(), problem.weights, problem.workers, problem.peers) {}

  void add_seeds(const Rows& seeds) override {
    set_candidates(seeds);
    double* const nearest = distances_.data();
    if (by_rows_ != nullptr) {
      std::ranges::for_each(rows_, [&](Index seed) { lower_by_row(seed, nearest); });
    } else {
      const auto lower = [&](Indices clients, Indices, const double* costs) {
        for (std::size_t i = 0; i < clients.size(); ++i) {
          nearest[clients[i]] = std::min(nearest[clients[i]], costs[i]);
        }
      };
      guests_->problem().session.near_pairs(problem_.session.all_clients(), nearest,
                                            guests_->sites(), lower);
    }
    // Whatever a seed costs itself, it must not be drawn again.
    for (const Index seed : rows_) {
      if (problem_.peers.owns(seed)) nearest[problem_.client_of(seed)] = 0;
    }
    distances_.rescale();
  }

  const SeedDistances& distances() const override { return distances_; }

  void set_candidates(const Rows& rows) override {
    guests_.reset();
    rows_ = as_indices(rows);
    guests_.emplace(problem_, rows_);
  }

  std::vector<std::uint64_t> gains(std::span<const SampledRow> sample) override {
    const Indices candidates = guests_->sites();
    std::vector<Index> sites(candidates.begin(), candidates.end());
    sort_distinct(sites);
    masses_.resize(problem_.clients());
    gains_.resize(guests_->problem().source().sites());
    std::vector<Index> clients;
    for (const auto [row, mass] : own_part(sample, problem_.peers)) {
      clients.push_back(static_cast<Index>(row));
      masses_[row] = mass;
    }
    for (const Index site : sites) gains_[site] = 0;
    const double* const nearest = distances_.data();
    const auto credit = [&](Indices rows, Indices at, const double* costs) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (costs[i] >= nearest[rows[i]]) continue;
        gains_[at[i]] += mass_removed(masses_[rows[i]], nearest[rows[i]], costs[i]);
      }
    };
    if (!clients.empty()) guests_->problem().session.near_pairs(clients, nearest, sites, credit);
    std::vector<std::uint64_t> gains(candidates.size());
    std::ranges::transform(candidates, gains.begin(), [&](Index site) { return gains_[site]; });
    problem_.peers.add_up(gains);
    return gains;
  }

  double nearest(std::span<const Draw> draws, std::size_t place,
                 std::span<const std::size_t> others) const override {
    double limit = draws[place].distance;
    for (const std::size_t other : others) {
      limit = std::min(limit, rows_[place] == rows_[other] ? 0 : from_seed(other, place));
    }
    return limit;
  }

 private:
  /// Both are places among the candidates.
  double from_seed(std::size_t seed, std::size_t place) const {
    return by_rows_ == nullptr ? guests_->cost_between(place, seed)
                               : by_rows_->cost(rows_[seed], rows_[place]);
  }

  void lower_by_row(Index seed, double* nearest) {
    problem_.workers.poll();
    row_.resize(problem_.clients());
    by_rows_->all_costs({&seed, 1}, problem_.session.all_clients(), row_.data());
    for (std::size_t i = 0; i < row_.size(); ++i) nearest[i] = std::min(nearest[i], row_[i]);
  }

  const CostProblem& problem_;
  /// If there is one, distances are from a seed and not to it: a matrix's row usually lies
  /// together, and spreads seeds as well as its column does. Not for greedy seeding, whose gains go
  /// by columns.
  const CostSource* by_rows_;
  std::vector<double> row_;
  SeedDistances distances_;
  std::vector<Index> rows_;
  std::optional<Guests> guests_;
  std::vector<std::uint64_t> masses_;
  std::vector<std::uint64_t> gains_;
};

/// Under squared Euclidean distance the k-means engine makes the same draws, and sooner. Returns
/// its `max_memory`, if it can run.
std::optional<std::size_t> room_for_engine(const CostProblem& problem, std::size_t count) {
  const RowCosts* rows = problem.rows();
  if (rows == nullptr || rows->sites || rows->distance->metric != Metric::sqeuclidean ||
      !problem.job.subset.empty() || problem.table != nullptr) {
    return std::nullopt;
  }
  if (!problem.peers.any(problem.job.budget.is_limited())) return 0;
  // No search has begun, and alternation is the least that was set aside for one.
  const std::size_t room =
      problem.job.budget.spare() + alternate_needs(problem.clients(), count).shared;
  const bool fits = problem.peers.is_alone() && !is_on_accelerator(problem) &&
                    room >= engine_bytes(problem, count);
  return fits ? std::optional(room) : std::nullopt;
}

}  // namespace

std::vector<Index> filled_up(std::vector<Index> medoids, std::size_t count) {
  std::vector<bool> is_taken(count);
  for (const Index row : medoids) {
    if (row < count) is_taken[row] = true;
  }
  for (Index row = 0; medoids.size() < count; ++row) {
    if (!is_taken[row]) medoids.push_back(row);
  }
  return medoids;
}

std::vector<Index> random_medoids(const CostProblem& problem, std::size_t count, Random random) {
  return filled_up(as_indices(draw_by_weight(problem.weights, problem.clients(), count, random,
                                             problem.workers, problem.peers)),
                   count);
}

std::vector<Index> spread_medoids(const CostProblem& problem, std::size_t count, bool greedy,
                                  Random random) {
  if (const auto room = room_for_engine(problem, count)) {
    Job job = engine_job(problem, count, *room);
    job.peers = problem.peers;
    Workers team = problem.workers.team();
    const auto engine = open_session(job, problem.job.device, team);
    return filled_up(as_indices(draw_kmeans_plus_plus(job, greedy, random, *engine, team)), count);
  }
  CostsToSeeds space(problem, greedy);
  const SeedingPlan plan{problem.weights, problem.clients(), count, greedy, problem.peers};
  return filled_up(as_indices(draw_by_distance(plan, space, random, problem.workers)), count);
}

std::vector<Index> checked_sites(std::span<const std::size_t> sites, std::size_t site_count,
                                 std::string_view name) {
  std::unordered_map<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (sites[i] >= site_count) {
      reject("entry ", i, " of ", name, " is ", sites[i], ", but the indices end at ",
             site_count - 1);
    }
    if (const auto [earlier, is_new] = places.try_emplace(sites[i], i); !is_new) {
      reject("the index ", sites[i], " is repeated in ", name, ", at entries ", earlier->second,
             " and ", i, " (counting from 0)");
    }
  }
  return {sites.begin(), sites.end()};
}

}  // namespace nucleate
