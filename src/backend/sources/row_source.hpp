#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "backend/sources/cost_source.hpp"
#include "core/buffer.hpp"
#include "core/memory_budget.hpp"
#include "core/metric_terms.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"
#include "nucleate/metric.hpp"

namespace nucleate {

/// Costs as distances between rows, whose values have been checked.
struct RowCosts {
  MatrixView clients;
  /// In a type at least as wide. Without them, the clients are the sites.
  std::optional<MatrixView> sites;
  const Distance* distance;
};

/// The clients or the sites, as their metric measures them.
class MetricRows {
 public:
  MetricRows(MatrixView rows, Indices subset, Metric metric, TermsFor terms_for, Workers& workers,
             MemoryBudget* copy_budget = nullptr);

  std::size_t size() const { return subset_.empty() ? rows_.rows() : subset_.size(); }
  std::size_t cols() const { return rows_.cols(); }
  ElementType type() const { return rows_.type(); }
  bool is_plain() const { return rows_.is_plain(); }
  /// As `fetch_row`.
  const void* row(std::size_t i, std::size_t slot = 0) const {
    const std::size_t stored = subset_.empty() ? i : subset_[i];
    if (!is_plain()) return read_into_slot(rows_, stored, slot);
    return static_cast<const std::byte*>(rows_.data()) + stored * row_bytes_;
  }
  /// What the row is multiplied by: for cosine, one over its norm, or 0 if it has none.
  double factor(std::size_t i) const { return factors_.empty() ? 1 : factors_[i]; }
  /// None if all are 1.
  std::span<const double> factors() const { return factors_; }
  /// All the rows, unless they are a subset.
  std::optional<MatrixView> in_order() const {
    return subset_.empty() ? std::optional(rows_) : std::nullopt;
  }

 private:
  void copy_if_room(MemoryBudget& budget, Workers& workers);
  void place_on_sphere(Workers& workers);
  void measure_norms(TermsFor terms_for, Workers& workers);

  MatrixView rows_;
  std::size_t row_bytes_;
  Indices subset_;
  MemoryBudget::Lease lease_;
  Buffer<std::byte> copy_;
  std::vector<double> on_sphere_;
  std::vector<double> factors_;
};

class RowSource final : public CostSource {
 public:
  /// A `subset` renumbers those rows as the only clients and sites.
  /// With `sum_tile`, `all_costs` is quicker, but takes up to 8 MiB. With `copy_budget`, clients
  /// that lie by columns are copied if they fit.
  RowSource(const RowCosts& costs, Indices subset, TermsFor terms_for, Workers& workers,
            SumTile sum_tile = nullptr, MemoryBudget* copy_budget = nullptr);

  void ranks(Pairs pairs, double* out) const override;
  void all_costs(Indices clients, Indices sites, double* out) const override;
  bool is_symmetric() const override { return is_square(); }
  bool ranks_are_squares() const override { return metric_ == Metric::euclidean; }
  bool are_twins(Index site, Index other) const override {
    return bytes_of(site, 0) == bytes_of(other, 1);
  }
  std::size_t hash(Index site) const override {
    return std::hash<std::string_view>{}(bytes_of(site, 0));
  }
  std::size_t cycles() const override { return clients_.cols() / 2 + 25; }

  Metric metric() const { return metric_; }
  bool is_square() const { return !sites_; }
  const MetricRows& client_rows() const { return clients_; }
  const MetricRows& site_rows() const { return sites_ ? *sites_ : clients_; }

  /// Stands for the reciprocal of a range of 0.
  static constexpr double kCategoryFactor = 1e300;
  /// For `gower`.
  const std::vector<double>& column_factors() const { return column_factors_; }

 private:
  std::string_view bytes_of(Index site, std::size_t slot) const;
  void ranks_one_by_one(Pairs pairs, double* out) const;
  void angles(Pairs pairs, double* out) const;

  Metric metric_;
  MetricRows clients_;
  std::optional<MetricRows> sites_;
  std::vector<double> column_factors_;
  SumTerms sum_terms_;
  SumTile sum_tile_;
};

}  // namespace nucleate
