#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/session.hpp"

namespace nucleate {

/// Each row's squared distance to its nearest seed, kept on the host, and draws by it.
class SeedDistances {
 public:
  SeedDistances(const Job& job, Workers& workers);

  /// Infinite at first. Call `rescale` after lowering them.
  double* data() { return distances_.data(); }
  void rescale();
  /// What `to_mass` needs.
  double scale() const { return scale_; }
  std::vector<Draw> draw(std::span<const std::uint64_t> random_bits) const;

 private:
  const Weights& weights_;
  Workers& workers_;
  std::vector<double> distances_;
  double scale_ = 1;
};

}  // namespace nucleate
