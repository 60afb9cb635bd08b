#include "backend/seed_distances.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/buffer.hpp"
#include "core/mass.hpp"

namespace nucleate {
namespace {

/// In several chains, so that no comparison waits for the last.
template <class ValueOf>
double largest_of(Range rows, ValueOf value_of) {
  std::array<double, 8> chains{};
  std::size_t row = rows.begin;
  while (row + chains.size() <= rows.end) {
    for (double& chain : chains) {
      const double value = value_of(row++);
      chain = chain > value ? chain : value;
    }
  }
  for (; row < rows.end; ++row) chains[0] = std::max(chains[0], value_of(row));
  return std::ranges::max(chains);
}

}  // namespace

std::vector<SampledRow> own_part(std::span<const SampledRow> sample, const Peers& peers) {
  std::vector<SampledRow> own;
  for (const auto [row, mass] : sample) {
    if (peers.owns(row)) own.push_back({row - peers.first_row(), mass});
  }
  return own;
}

SeedDistances::SeedDistances(std::size_t rows, const Weights& weights, Workers& workers,
                             const Peers& peers)
    : weights_(weights),
      workers_(workers),
      peers_(peers),
      distances_(large_vector(rows, std::numeric_limits<double>::infinity())) {}

void SeedDistances::rescale() {
  std::vector<double> largest(workers_.count());
  workers_.for_ranges({.items = distances_.size(), .cycles_each = 1}, [&](Range rows) {
    const double* distances = distances_.data();
    const double* weights = weights_.data();
    const double found =
        weights == nullptr
            ? largest_of(rows, [=](std::size_t row) { return distances[row]; })
            : largest_of(rows, [=](std::size_t row) { return weights[row] * distances[row]; });
    largest[rows.worker] = std::max(largest[rows.worker], found);
  });
  sample_by(std::ranges::max(largest));
}

void SeedDistances::rescale(double largest) {
  weights_.data() == nullptr ? sample_by(largest) : rescale();
}

void SeedDistances::sample_by(double largest_mass) {
  const double scale = mass_scale(peers_.largest(largest_mass), peers_.all_rows(distances_.size()));
  sampler_.emplace(distances_.size(), MassOf{weights_.data(), distances_.data(), scale}, workers_,
                   peers_);
}

std::vector<Draw> SeedDistances::draw(std::span<const std::uint64_t> random_bits) const {
  if (sampler_->total() == 0) return {};
  std::vector<Draw> draws(random_bits.size());
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (const auto own = sampler_->draw_own(random_bits[i])) {
      draws[i] = {peers_.first_row() + own->row, distances_[own->row], own->mass};
    }
  }
  peers_.complete(draws.data(), draws.size(), sizeof(Draw),
                  [&](std::size_t i) { return draws[i].mass > 0; });
  return draws;
}

std::vector<SampledRow> SeedDistances::sample(std::size_t size, std::uint64_t random_bits) const {
  return sampler_->spread(size, random_bits);
}

}  // namespace nucleate
