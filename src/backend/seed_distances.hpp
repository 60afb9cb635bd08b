#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/session.hpp"
#include "core/sampler.hpp"

namespace nucleate {

/// Each row's distance to its nearest seed (squared, for k-means), kept on the host, and draws by
/// it.
class SeedDistances {
 public:
  SeedDistances(std::size_t rows, const Weights& weights, Workers& workers);

  /// Infinite at first. Call `rescale` after lowering them.
  double* data() { return distances_.data(); }
  std::size_t size() const { return distances_.size(); }
  void rescale();
  /// Quicker, for a caller that knows the largest.
  void rescale(double largest);

  // As in `Session`.
  std::vector<Draw> draw(std::span<const std::uint64_t> random_bits) const;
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
  std::vector<double> distances_;
  std::optional<Sampler<MassOf>> sampler_;
};

}  // namespace nucleate
