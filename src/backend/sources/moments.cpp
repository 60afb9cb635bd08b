#include "backend/sources/moments.hpp"

#include <algorithm>

#include "core/chained_sum.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

double dot(const double* a, const double* b, std::size_t cols) {
  return chained_sum(cols, [&](std::size_t col) { return a[col] * b[col]; });
}

}  // namespace

Moments::Moments(const RowSource& source, Index origin, Indices clients, const Weights& weights)
    : half_(source.metric() == Metric::cosine ? 0.5 : 1),
      origin_(source.client_rows().cols()),
      shifted_(origin_.size()),
      sums_(kFirstColumn + origin_.size()) {
  shift(source.site_rows(), origin);
  origin_ = shifted_;
  const MetricRows& rows = source.client_rows();
  sums_[kCount] = static_cast<double>(clients.size());
  for (const Index client : clients) {
    const double weight = weights[client];
    sums_[rows.factor(client) == 0 ? kZeroWeight : kWeight] += weight;
    if (rows.factor(client) == 0) continue;
    sums_[kSquares] += weight * shift(rows, client);
    for (std::size_t col = 0; col < shifted_.size(); ++col) {
      sums_[kFirstColumn + col] += weight * shifted_[col];
    }
  }
}

double Moments::shift(const MetricRows& rows, Index row) {
  with_element_type(rows.type(), [&]<class T>(T) {
    const auto* values = static_cast<const T*>(rows.row(row));
    const double factor = rows.factor(row);
    for (std::size_t col = 0; col < shifted_.size(); ++col) {
      shifted_[col] = values[col] * factor - origin_[col];
    }
  });
  return dot(shifted_.data(), shifted_.data(), shifted_.size());
}

double Moments::bound(const MetricRows& rows, Index row) {
  const double apart = sums_[kSquares] + sums_[kWeight] * shift(rows, row);
  const double along = dot(&sums_[kFirstColumn], shifted_.data(), shifted_.size());
  const double sum = rows.factor(row) == 0 ? sums_[kWeight] : half_ * (apart - 2 * along);
  const double terms = sums_[kCount] + static_cast<double>(shifted_.size() + 16);
  const double error = terms * (0x1p-50 * (apart + sum + sums_[kZeroWeight]) + 1e-270);
  return std::max(sum + sums_[kZeroWeight] - error, 0.0);
}

}  // namespace nucleate
