#include "kmedoids/guests.hpp"

#include <numeric>

#include "core/rows/collected_rows.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kBytesUnderBudget = 512 << 10;

/// A guest's values, and what is summed for it.
std::size_t bytes_each(MatrixView points) { return row_bytes_of(points) + sizeof(ExactSum); }

Matrix values_of(const CostProblem& home, Indices rows) {
  return collect_rows(home.rows()->clients, std::vector<std::size_t>(rows.begin(), rows.end()),
                      home.peers);
}

}  // namespace

Guests::Guests(const CostProblem& home, Indices rows) : home_(home), sites_(rows) {
  if (home.peers.is_alone()) return;
  places_.resize(rows.size());
  std::ranges::iota(places_, 0);
  sites_ = places_;
  values_ = values_of(home, rows);
  input_ = RowCosts{home.rows()->clients, values_, home.rows()->distance};
  job_.emplace(CostJob{input_, {}, Purpose::query, false, home.job.device, home.job.budget});
  session_ = open_cost_session(*job_, home.workers);
  visit_.emplace(CostProblem{*job_, *session_, home.weights, home.workers, home.peers});
}

std::size_t Guests::most_at_once(const CostProblem& home) {
  if (home.peers.is_alone()) return 128;
  const std::size_t room =
      home.peers.any(home.job.budget.is_limited()) ? kBytesUnderBudget : 32 << 20;
  return room / bytes_each(home.rows()->clients) + 1;
}

std::size_t Guests::bytes(MatrixView points, std::size_t medoids) {
  // As sent, as received, as kept, and as packed.
  return 4 * std::max(kBytesUnderBudget, std::max(medoids, kMaxSeedBatch) * bytes_each(points));
}

Matrix Guests::values() const { return visit_ ? values_ : values_of(home_, sites_); }

double Guests::cost_between(std::size_t client, std::size_t site) const {
  if (!visit_) return home_.source().cost(sites_[client], sites_[site]);
  if (!among_) {
    among_.emplace(RowCosts{values_, {}, home_.rows()->distance}, Indices(), reference_terms,
                   home_.workers);
  }
  return among_->cost(places_[client], places_[site]);
}

}  // namespace nucleate
