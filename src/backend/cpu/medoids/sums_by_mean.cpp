#include "backend/cpu/medoids/sums_by_mean.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/typed_rows.hpp"

namespace nucleate::cpu {
namespace {

/// The sum of `term(col)`, in several chains so that it vectorises.
template <class Term>
double sum_over(std::size_t cols, const Term& term) {
  std::array<double, 8> chains{};
  std::size_t col = 0;
  for (; col + chains.size() <= cols; col += chains.size()) {
    for (std::size_t i = 0; i < chains.size(); ++i) chains[i] += term(col + i);
  }
  double sum = 0;
  for (; col < cols; ++col) sum += term(col);
  for (const double chain : chains) sum += chain;
  return sum;
}

/// With y a row less the origin, and W, M and Q the clients' weighted sums of 1, y and |y|^2, a
/// site's sum is Q - 2 M.y + W |y|^2. An origin among the rows keeps that from cancelling.
template <class T>
void bound_typed(const RowSource& source, const CostGroup& group, const Weights& weights) {
  const MetricRows& rows = source.client_rows();
  const std::size_t cols = rows.cols();
  std::vector<double> origin(cols);
  std::vector<double> shifted(cols);
  const auto shift = [&](Index row) {
    const auto* values = static_cast<const T*>(rows.row(row));
    const double factor = rows.factor(row);
    for (std::size_t col = 0; col < cols; ++col) shifted[col] = values[col] * factor - origin[col];
    return sum_over(cols, [&](std::size_t col) { return shifted[col] * shifted[col]; });
  };
  shift(group.sites.front());
  origin = shifted;

  std::vector<double> moment(cols);
  double weight = 0;
  double squares = 0;
  double weight_of_zero_rows = 0;  // Under cosine they cost 1 at every site.
  for (const Index client : group.clients) {
    (rows.factor(client) == 0 ? weight_of_zero_rows : weight) += weights[client];
    if (rows.factor(client) == 0) continue;
    const double own = weights[client];
    squares += own * shift(client);
    for (std::size_t col = 0; col < cols; ++col) moment[col] += own * shifted[col];
  }

  const auto terms = static_cast<double>(group.clients.size() + cols + 16);
  const double half = source.metric() == Metric::cosine ? 0.5 : 1;
  for (std::size_t i = 0; i < group.sites.size(); ++i) {
    const double apart = squares + weight * shift(group.sites[i]);
    const double along =
        sum_over(cols, [&](std::size_t col) { return moment[col] * shifted[col]; });
    const double sum = rows.factor(group.sites[i]) == 0 ? weight : half * (apart - 2 * along);
    const double error = terms * (0x1p-50 * (apart + sum + weight_of_zero_rows) + 1e-270);
    group.sums[i] = std::max(sum + weight_of_zero_rows - error, 0.0);
  }
}

}  // namespace

void bound_sums_by_mean(const RowSource& source, const CostGroup& group, const Weights& weights) {
  with_element_type(source.client_rows().type(),
                    [&]<class T>(T) { bound_typed<T>(source, group, weights); });
}

}  // namespace nucleate::cpu
