#pragma once

#include <cstddef>
#include <vector>

#include "kmedoids/swap/solution.hpp"

namespace nucleate {

/// The horizons and the columns together, and the steps that keep them and a solution in line.
/// Moving any horizon outdates all other solutions.
class Landscape {
 public:
  struct Shape {
    std::size_t fixed;  ///< So many sites at the front never close.
    double most;        ///< As for `Horizons`.
    double reach;       ///< How far horizons lie from the second site towards the third.
  };

  /// `nearest` is to `start`, at `depth_for` it.
  Landscape(const CostProblem& problem, Indices start, const Nearest& nearest, const Shape& shape);
  Landscape(const Landscape&) = delete;
  Landscape& operator=(const Landscape&) = delete;

  static std::size_t depth_for(Indices sites) { return std::min<std::size_t>(sites.size(), 3); }

  const CostProblem& problem() const { return problem_; }
  const Horizons& horizons() const { return horizons_; }
  Columns& columns() { return columns_; }
  const Columns& columns() const { return columns_; }
  std::size_t fixed() const { return shape_.fixed; }
  const std::vector<Index>& start() const { return start_; }
  Ticks start_loss() const { return start_loss_; }

  Solution solution_of(std::vector<Index> sites);

  /// Moves out the horizons of clients that may be served beyond them, after which the solution's
  /// loss is the true one. Returns whether there were any.
  bool reveal(Solution& solution);
  /// Places all horizons afresh.
  void refit(Solution& solution) { place(solution, problem_.session.all_clients()); }

 private:
  void place(Solution& solution, Indices clients);
  void place_horizons(Indices clients, Indices sites, const Nearest& nearest);

  const CostProblem& problem_;
  Shape shape_;
  std::vector<Index> start_;
  Ticks start_loss_ = 0;
  Horizons horizons_;
  Columns columns_;
  std::vector<Ticks> earlier_horizons_;
};

}  // namespace nucleate
