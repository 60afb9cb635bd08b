#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kmedoids/cost_problem.hpp"
#include "kmedoids/guests.hpp"

namespace nucleate {

struct Labelling {
  std::vector<std::int32_t> labels;
  std::vector<double> costs;
};

/// Each client's nearest site, by its place in `sites`. `known_sites` is as in `Outcome`.
Labelling label_clients(const CostProblem& problem, Indices sites, Indices known_sites = {});

/// Likewise for medoids of any rank. Each takes its own label where that costs no more.
Labelling label_by_medoids(const CostProblem& problem, Indices medoids, Indices known_sites = {});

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
