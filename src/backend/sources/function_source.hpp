#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "backend/sources/matrix_source.hpp"
#include "core/memory_budget.hpp"

namespace nucleate {

/// Costs from the user's function, which is slow: if they all fit, each is asked for only once.
/// Unlike other sources, it is for one thread.
class FunctionSource final : public CostSource {
 public:
  /// A `subset` renumbers those rows as the only clients and sites.
  FunctionSource(const CostMatrix& costs, CostRange range, Indices subset,
                 MemoryBudget* memo_budget)
      : CostSource(subset.empty() ? costs.clients() : subset.size(),
                   subset.empty() ? costs.sites() : subset.size()),
        function_(costs.function()),
        range_(range),
        subset_(subset) {
    const std::size_t count = clients() * sites();
    if (memo_budget == nullptr || count > memo_budget->spare() / 2 / sizeof(double)) return;
    lease_ = memo_budget->take(count * sizeof(double));
    memo_.assign(count, kUnknown);
  }

  void ranks(Pairs pairs, double* out) const override {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      double unkept = kUnknown;
      double& cost = memo_.empty() ? unkept : memo_[pairs.client(i) * sites() + pairs.site(i)];
      if (std::isnan(cost)) {
        const std::size_t client = subset_.empty() ? pairs.client(i) : subset_[pairs.client(i)];
        const std::size_t site = subset_.empty() ? pairs.site(i) : subset_[pairs.site(i)];
        cost = function_(client, site);
        if (!range_.holds(cost)) CostRange::reject_cost(cost, client, site);
      }
      out[i] = cost;
    }
  }

  std::size_t cycles() const override { return 5000; }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

  const CostMatrix::Function& function_;
  CostRange range_;
  Indices subset_;
  MemoryBudget::Lease lease_;
  mutable std::vector<double> memo_;
};

}  // namespace nucleate
