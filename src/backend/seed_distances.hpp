#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/sampler.hpp"
#include "core/weights.hpp"

namespace nucleate {

struct Draw {
  std::size_t row;
  double distance;  ///< To the nearest seed.
  std::uint64_t mass;
};

/// This rank's rows of a sample, by their places on it.
std::vector<SampledRow> own_part(std::span<const SampledRow> sample, const Peers& peers);

/// Each row's distance to its nearest seed (squared, for k-means), kept on the host, and draws by
/// it. A row's mass is its weight times that. With peers, draws are collective, and from all rows.
class SeedDistances {
 public:
  SeedDistances(std::size_t rows, const Weights& weights, Workers& workers,
                const Peers& peers = {});

  /// Infinite at first. Call `rescale` after lowering them.
  double* data() { return distances_.data(); }
  const double* data() const { return distances_.data(); }
  std::size_t size() const { return distances_.size(); }
  void rescale();
  /// Quicker, for a caller that knows the largest.
  void rescale(double largest);

  /// One row for each of `random_bits`, in proportion to mass; none if no mass is left.
  std::vector<Draw> draw(std::span<const std::uint64_t> random_bits) const;
  /// The rows at `size` evenly spaced places in the cumulative mass, in order.
  std::vector<SampledRow> sample(std::size_t size, std::uint64_t random_bits) const;

 private:
  struct MassOf {
    const double* weights;
    const double* distances;
    double scale;

    std::uint64_t operator()(std::size_t row) const {
      return to_mass(weights == nullptr ? distances[row] : weights[row] * distances[row], scale);
    }
  };

  void sample_by(double largest_mass);

  const Weights& weights_;
  Workers& workers_;
  Peers peers_;
  std::vector<double> distances_;
  std::optional<Sampler<MassOf>> sampler_;
};

}  // namespace nucleate
