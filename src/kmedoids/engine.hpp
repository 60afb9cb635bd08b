// The k-means back ends, as the quicker way to Euclidean labels and seeds.
#pragma once

#include "backend/session.hpp"
#include "kmedoids/cost_problem.hpp"

namespace nucleate {

bool is_on_accelerator(const CostProblem& problem);

/// More than the engine needs for any values of these rows.
std::size_t engine_bytes(const CostProblem& problem, std::size_t medoids);

/// This rank's rows as a job for the engine.
Job engine_job(const CostProblem& problem, std::size_t medoids, std::size_t max_memory);

}  // namespace nucleate
