#include "backend/seed_distances.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/buffer.hpp"
#include "core/mass.hpp"

namespace nucleate {

SeedDistances::SeedDistances(std::size_t rows, const Weights& weights, Workers& workers)
    : weights_(weights),
      workers_(workers),
      distances_(large_vector(rows, std::numeric_limits<double>::infinity())) {}

void SeedDistances::rescale() {
  // The bits of non-negative doubles are ordered as the doubles are, and compare sooner.
  std::vector<std::int64_t> largest(workers_.count());
  workers_.for_ranges({.items = distances_.size(), .cycles_each = 1}, [&](Range rows) {
    std::int64_t found = largest[rows.worker];
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      found = std::max(found, std::bit_cast<std::int64_t>(weights_[row] * distances_[row]));
    }
    largest[rows.worker] = found;
  });
  const double scale =
      mass_scale(std::bit_cast<double>(std::ranges::max(largest)), distances_.size());
  sampler_.emplace(distances_.size(), MassOf{weights_.data(), distances_.data(), scale}, workers_);
}

std::vector<Draw> SeedDistances::draw(std::span<const std::uint64_t> random_bits) const {
  std::vector<Draw> draws;
  if (sampler_->total() == 0) return draws;
  for (const std::uint64_t bits : random_bits) {
    const auto [row, mass] = sampler_->draw(bits);
    draws.push_back({row, distances_[row], mass});
  }
  return draws;
}

std::vector<SampledRow> SeedDistances::sample(std::size_t size, std::uint64_t random_bits) const {
  return sampler_->spread(size, random_bits);
}

}  // namespace nucleate
