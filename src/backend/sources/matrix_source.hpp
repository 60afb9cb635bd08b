#pragma once

#include <cmath>

#include "backend/sources/cost_source.hpp"
#include "core/limits.hpp"
#include "core/workers.hpp"
#include "nucleate/cost_matrix.hpp"

namespace nucleate {

/// The range of valid costs.
struct CostRange {
  bool allows_infinity;

  bool holds(double cost) const {
    return cost >= 0 && (cost <= kMaxCost || (allows_infinity && std::isinf(cost)));
  }
  /// Says what is wrong with a cost that it does not hold.
  [[noreturn]] static void reject_cost(double cost, std::size_t client, std::size_t site);
};

/// Stored costs, in any layout.
class MatrixSource final : public CostSource {
 public:
  MatrixSource(const CostMatrix& costs, CostRange range)
      : CostSource(costs.clients(), costs.sites()),
        values_(costs.values()),
        layout_(costs.layout()),
        range_(range) {}

  void ranks(Pairs pairs, double* out) const override;
  void all_costs(Indices clients, Indices sites, double* out) const override;
  bool is_symmetric() const override { return layout_ == CostMatrix::Layout::condensed; }
  bool lies_by_site() const override { return layout_ == CostMatrix::Layout::by_site; }
  std::size_t cycles() const override { return 12; }

  MatrixView values() const { return values_; }
  CostMatrix::Layout layout() const { return layout_; }
  CostRange range() const { return range_; }

  /// Where a cost is stored. A condensed matrix has no place for its diagonal.
  std::size_t offset(std::size_t client, std::size_t site) const {
    if (layout_ == CostMatrix::Layout::by_client) return client * values_.stride() + site;
    if (layout_ == CostMatrix::Layout::by_site) return site * values_.stride() + client;
    const std::size_t low = client < site ? client : site;
    return low * (2 * sites() - low - 3) / 2 + (client + site - low) - 1;
  }

  /// Rejects the first cost in memory that is out of range, if there is one.
  void check_all() const;

 private:
  template <class T>
  void read(Pairs pairs, double* out) const;
  void check(std::span<const double> costs) const;

  MatrixView values_;
  CostMatrix::Layout layout_;
  CostRange range_;
};

}  // namespace nucleate
