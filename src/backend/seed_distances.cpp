#include "backend/seed_distances.hpp"

#include <algorithm>
#include <limits>

#include "core/buffer.hpp"
#include "core/mass.hpp"
#include "core/sampling.hpp"

namespace nucleate {

SeedDistances::SeedDistances(const Job& job, Workers& workers)
    : weights_(job.weights),
      workers_(workers),
      distances_(large_vector(job.points.rows(), std::numeric_limits<double>::infinity())) {}

void SeedDistances::rescale() {
  std::vector<double> largest(workers_.count());
  workers_.for_ranges({.items = distances_.size(), .cycles_each = 1}, [&](Range rows) {
    double found = largest[rows.worker];
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      found = std::max(found, weights_[row] * distances_[row]);
    }
    largest[rows.worker] = found;
  });
  scale_ = mass_scale(std::ranges::max(largest), distances_.size());
}

std::vector<Draw> SeedDistances::draw(std::span<const std::uint64_t> random_bits) const {
  const auto mass_of = [&](std::size_t i) { return to_mass(weights_[i] * distances_[i], scale_); };
  std::vector<Draw> draws;
  for (const std::size_t row : draw_by_mass(distances_.size(), mass_of, random_bits, workers_)) {
    draws.push_back({row, distances_[row]});
  }
  return draws;
}

}  // namespace nucleate
