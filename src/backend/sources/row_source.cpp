#include "backend/sources/row_source.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/rows/picked_rows.hpp"
#include "core/sphere.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kBatch = 64;

bool is_wide(const MetricRows& rows) { return rows.type() == ElementType::float64; }

}  // namespace

MetricRows::MetricRows(MatrixView rows, Indices subset, Metric metric, TermsFor terms_for,
                       Workers& workers, MemoryBudget* copy_budget)
    : rows_(rows), row_bytes_(rows.stride() * size_of(rows.type())), subset_(subset) {
  if (metric == Metric::haversine) place_on_sphere(workers);
  if (copy_budget != nullptr && favours_runs(rows_)) copy_if_room(*copy_budget, workers);
  if (metric == Metric::cosine) measure_norms(terms_for, workers);
}

// A search reads scattered rows again and again, and in column order each value costs a cache miss.
void MetricRows::copy_if_room(MemoryBudget& budget, Workers& workers) {
  const std::size_t each = row_bytes_of(rows_);
  if (size() * each > budget.spare() / 4 * 3) return;
  lease_ = budget.take(size() * each);
  copy_ = Buffer<std::byte>(size() * each);
  const std::vector<std::size_t> picked(subset_.begin(), subset_.end());
  const PickedRows part(rows_, picked);
  copy_rows(picked.empty() ? rows_ : part.view(), type(), copy_.data(), workers);
  rows_ = {copy_.data(), type(), size(), cols()};
  row_bytes_ = each;
  subset_ = {};
}

void MetricRows::place_on_sphere(Workers& workers) {
  on_sphere_.resize(3 * size());
  workers.for_ranges({size(), 200}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t row = subset_.empty() ? i : subset_[i];
      std::ranges::copy(unit_vector(rows_(row, 0), rows_(row, 1)), &on_sphere_[3 * i]);
    }
  });
  rows_ = {on_sphere_.data(), size(), 3};
  row_bytes_ = sizeof(UnitVector);
  subset_ = {};
}

void MetricRows::measure_norms(TermsFor terms_for, Workers& workers) {
  const SumTerms sum_terms = terms_for(Term::scaled_squares, is_wide(*this), is_wide(*this));
  factors_.resize(size());
  workers.for_ranges({size(), cols() / 2 + 50}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      // The second scale is for rows whose squares underflow.
      for (const double scale : {1.0, 0x1p500}) {
        const void* values = row(i);
        const RowPair pair{values, values, scale, 0};
        TermSums norm{};
        sum_terms(&pair, 1, cols(), nullptr, &norm);
        if (norm.sum < 1e-280) continue;
        factors_[i] = scale / std::sqrt(norm.sum);
        break;
      }
    }
  });
}

RowSource::RowSource(const RowCosts& costs, Indices subset, TermsFor terms_for, Workers& workers,
                     SumTile sum_tile, MemoryBudget* copy_budget)
    : CostSource(subset.empty() ? costs.clients.rows() : subset.size(),
                 subset.empty() ? costs.sites.value_or(costs.clients).rows() : subset.size()),
      metric_(costs.distance->metric),
      clients_(costs.clients, subset, metric_, terms_for, workers, copy_budget),
      sum_tile_(sum_tile) {
  if (costs.sites) sites_.emplace(*costs.sites, Indices{}, metric_, terms_for, workers);
  for (const double range : costs.distance->ranges) {
    column_factors_.push_back(range * kCategoryFactor > 1 ? 1 / range : kCategoryFactor);
  }
  sum_terms_ = terms_for(term_of(metric_), is_wide(clients_), is_wide(site_rows()));
}

void RowSource::ranks(Pairs pairs, double* out) const {
  if (metric_ == Metric::haversine) return angles(pairs, out);
  if (!clients_.is_plain() || !site_rows().is_plain()) return ranks_one_by_one(pairs, out);
  std::array<RowPair, kBatch> rows;
  std::array<TermSums, kBatch> sums;
  const MetricRows& sites = site_rows();
  for (std::size_t first = 0; first < pairs.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, pairs.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const Index client = pairs.client(first + i);
      const Index site = pairs.site(first + i);
      rows[i] = {clients_.row(client), sites.row(site), clients_.factor(client),
                 sites.factor(site)};
      __builtin_prefetch(rows[i].client);
    }
    sum_terms_(rows.data(), count, clients_.cols(), column_factors_.data(), sums.data());
    for (std::size_t i = 0; i < count; ++i) {
      out[first + i] = rank_from_sums(metric_, rows[i], sums[i], clients_.cols());
    }
  }
}

void RowSource::ranks_one_by_one(Pairs pairs, double* out) const {
  RowPair pair{};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Index client = pairs.client(i);
    const Index site = pairs.site(i);
    if (i == 0 || client != pairs.client(i - 1)) pair.client = clients_.row(client, 0);
    if (i == 0 || site != pairs.site(i - 1)) pair.site = site_rows().row(site, 1);
    pair.client_factor = clients_.factor(client);
    pair.site_factor = site_rows().factor(site);
    TermSums sums{};
    sum_terms_(&pair, 1, clients_.cols(), column_factors_.data(), &sums);
    out[i] = rank_from_sums(metric_, pair, sums, clients_.cols());
  }
}

void RowSource::angles(Pairs pairs, double* out) const {
  std::array<Chords, kBatch> chords;
  for (std::size_t first = 0; first < pairs.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, pairs.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      chords[i] = chords_of(static_cast<const double*>(clients_.row(pairs.client(first + i))),
                            static_cast<const double*>(site_rows().row(pairs.site(first + i))));
    }
    angles_of({chords.data(), count}, out + first);
  }
}

std::string_view RowSource::bytes_of(Index site, std::size_t slot) const {
  const MetricRows& rows = site_rows();
  return {static_cast<const char*>(rows.row(site, slot)), rows.cols() * size_of(rows.type())};
}

}  // namespace nucleate
