#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kmedoids/cost_problem.hpp"

namespace nucleate {

struct Labelling {
  std::vector<std::int32_t> labels;
  std::vector<double> costs;
};

/// Each client's nearest site, by its place in `sites`. `known_sites` is as in `Outcome`.
Labelling label_clients(const CostProblem& problem, Indices sites, Indices known_sites = {});

/// Gives each medoid its own label where that costs no more.
void label_medoids(const CostSource& source, Indices medoids, std::vector<std::int32_t>& labels);

/// Labels all rows again and again as the medoids move. Euclidean distances go through the k-means
/// engine, which looks only at what has changed.
class Labeller {
 public:
  Labeller(const CostProblem& problem, std::size_t medoids);

  std::vector<std::int32_t> operator()(Indices medoids);

 private:
  const CostProblem& problem_;
  MemoryBudget::Lease lease_;
  std::unique_ptr<Session> engine_;
};

inline void report_loss(const CostProblem& problem, Indices sites) {
  problem.workers.report_step(
      [&] { return total_cost(label_clients(problem, sites).costs, problem.weights); });
}

}  // namespace nucleate
