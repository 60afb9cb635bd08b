#include "kmedoids/engine.hpp"

#include "backend/device.hpp"

namespace nucleate {

bool is_on_accelerator(const CostProblem& problem) {
  return device_named(problem.job.device).is_accelerator();
}

std::size_t engine_bytes(const CostProblem& problem, std::size_t medoids) {
  const MatrixView points = problem.rows()->clients;
  // Exact sums grow with the range of their terms.
  const bool is_narrow = points.type() == ElementType::float32 && !problem.weights.are_given();
  const std::size_t on_host = (is_narrow ? 200 : 400) * (medoids + 64) * (points.cols() + 8) +
                              1280 * medoids + 16 * points.rows() + (1 << 20);
  // An accelerator holds as much again.
  return is_on_accelerator(problem) ? 2 * on_host : on_host;
}

Job engine_job(const CostProblem& problem, std::size_t medoids, std::size_t max_memory) {
  const MatrixView points = problem.rows()->clients;
  return {.points = points,
          .weights = problem.weights,
          .purpose = Purpose::fit,
          .n_clusters = medoids,
          .center_type = points.type(),
          .max_memory = max_memory,
          .is_derived = true};
}

}  // namespace nucleate
