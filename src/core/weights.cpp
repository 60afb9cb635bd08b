#include "core/weights.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace nucleate {

Weights::Weights(std::span<const double> values, std::size_t rows, const Peers& peers)
    : are_given_(peers.any(!values.empty())) {
  if (!are_given_) return;
  if (values.size() != rows) reject("there are ", values.size(), " weights for ", rows, " rows");
  values_ = values.data();
  magnitudes_ = kNoMagnitudes;
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = values[row];
    if (weight < 0) reject("weights must not be negative, but row ", row, " has ", weight);
    if (!(weight <= kMaxWeight)) {
      reject("weights must be finite and at most ", kMaxWeight, ", but row ", row, " has ", weight);
    }
    if (weight >= kNegligibleWeight) {
      magnitudes_ = merged(magnitudes_, {weight, weight});
    } else if (weight > 0) {
      if (own_.empty()) own_.assign(values.begin(), values.end());
      own_[row] = 0;
      values_ = own_.data();
    }
  }
  magnitudes_ = peers.merged(magnitudes_);
  if (magnitudes_.largest < 1 / kMaxWeight) {
    reject("the weights are all zero or below ", 1 / kMaxWeight);
  }
}

Weights::Weights(std::vector<double> derived, const Peers& peers)
    : own_(std::move(derived)), are_given_(peers.any(!own_.empty())) {
  if (!are_given_) return;
  values_ = own_.data();
  magnitudes_ = kNoMagnitudes;
  for (const double weight : own_) {
    if (weight > 0) magnitudes_ = merged(magnitudes_, {weight, weight});
  }
  magnitudes_ = peers.merged(magnitudes_);
}

Weights Weights::of_rows(std::span<const std::size_t> rows) const {
  std::vector<double> part(values_ == nullptr ? 0 : rows.size());
  for (std::size_t i = 0; i < part.size(); ++i) part[i] = values_[rows[i]];
  return Weights(std::move(part));
}

}  // namespace nucleate
