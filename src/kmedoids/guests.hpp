#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

/// Some rows of any rank, as sites for this rank's clients. In one process they are at home, and
/// nothing is copied.
class Guests {
 public:
  /// Collective. `rows` go by their numbers among all, and must outlive it.
  Guests(const CostProblem& home, Indices rows);

  /// How many to invite at once, where there is a choice. Collective.
  static std::size_t most_at_once(const CostProblem& home);
  /// Beside a second session.
  static std::size_t bytes(MatrixView points, std::size_t medoids);

  const CostProblem& problem() const { return visit_ ? *visit_ : home_; }
  /// The guests, as sites of that problem.
  Indices sites() const { return sites_; }
  /// Their values, if the costs come from rows.
  Matrix values() const;
  /// The cost of serving one guest from another, by their places in the list.
  double cost_between(std::size_t client, std::size_t site) const;

 private:
  const CostProblem& home_;
  Indices sites_;
  std::vector<Index> places_;
  Matrix values_;
  CostInput input_;
  std::optional<CostJob> job_;
  std::unique_ptr<CostSession> session_;
  std::optional<CostProblem> visit_;
  mutable std::optional<RowSource> among_;
};

}  // namespace nucleate
