#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/magnitudes.hpp"
#include "core/peers.hpp"

namespace nucleate {

/// Checked row weights. Without any, every row weighs 1.
class Weights {
 public:
  Weights() = default;
  /// Views `values`, which must outlive it. Rejects a wrong count, or a weight out of range.
  Weights(std::span<const double> values, std::size_t rows, const Peers& peers = {});
  /// Takes over weights that come from checked ones, or none.
  explicit Weights(std::vector<double> derived, const Peers& peers = {});
  Weights(const Weights&) = delete;
  Weights& operator=(const Weights&) = delete;

  double operator[](std::size_t row) const { return values_ == nullptr ? 1.0 : values_[row]; }
  /// Null without weights.
  const double* data() const { return values_; }
  // These two cover all the peers' weights.
  bool are_given() const { return are_given_; }
  Magnitudes magnitudes() const { return magnitudes_; }
  /// These rows must have weight.
  Weights of_rows(std::span<const std::size_t> rows) const;
  /// Summed in the order of the rows.
  double total(std::size_t rows) const {
    return data() == nullptr ? static_cast<double>(rows)
                             : std::accumulate(data(), data() + rows, 0.0);
  }

 private:
  const double* values_ = nullptr;
  std::vector<double> own_;
  bool are_given_ = false;
  Magnitudes magnitudes_{1, 1};
};

}  // namespace nucleate
