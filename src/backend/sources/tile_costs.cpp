// `RowSource::all_costs`, which widens each row once, and not once for each pair.
#include <array>
#include <bit>

#include "backend/sources/row_source.hpp"
#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "core/reference_distance.hpp"

namespace nucleate {
namespace {

/// So many clients go at once, and their sums stay in the cache.
constexpr std::size_t kStrip = 4 * kTermPanel;

/// Where a `TermTile` wants each column.
class ColumnOrder {
 public:
  explicit ColumnOrder(std::size_t cols) : lanes_(std::min(std::bit_ceil(cols), kReferenceLanes)) {
    // Folding in halves joins the lanes in the order of their numbers with the bits reversed.
    for (std::size_t turn = 0, place = 0; turn < lanes_; ++turn) {
      std::size_t lane = 0;
      for (std::size_t bit = 1; bit < lanes_; bit *= 2) lane = 2 * lane + (turn / bit) % 2;
      starts_[lane] = place;
      ends_[turn] = place += (cols + kReferenceLanes - 1 - lane) / kReferenceLanes;
    }
  }

  std::size_t lanes() const { return lanes_; }
  const std::size_t* ends() const { return ends_.data(); }
  std::size_t place_of(std::size_t col) const {
    return starts_[col % kReferenceLanes] + col / kReferenceLanes;
  }

 private:
  std::size_t lanes_;
  std::array<std::size_t, kReferenceLanes> starts_{};
  std::array<std::size_t, kReferenceLanes> ends_{};
};

/// The last panel is filled up with its last row.
Buffer<double> panels_of(const MetricRows& rows, Indices picked, const ColumnOrder& order) {
  const std::size_t cols = rows.cols();
  Buffer<double> panels(round_up(picked.size(), kTermPanel) * cols);
  with_element_type(rows.type(), [&]<class T>(T) {
    std::vector<T> converted(rows.is_plain() ? 0 : kTermPanel * cols);
    for (std::size_t first = 0; first < picked.size(); first += kTermPanel) {
      std::array<const T*, kTermPanel> values;
      std::array<double, kTermPanel> factors;
      for (std::size_t i = 0; i < kTermPanel; ++i) {
        const Index row = picked[std::min(first + i, picked.size() - 1)];
        values[i] = static_cast<const T*>(rows.row(row));
        if (!rows.is_plain()) {  // The next row would take its slot.
          std::copy_n(values[i], cols, &converted[i * cols]);
          values[i] = &converted[i * cols];
        }
        factors[i] = rows.factor(row);
      }
      for (std::size_t col = 0; col < cols; ++col) {
        double* __restrict out = &panels[first * cols + order.place_of(col) * kTermPanel];
        for (std::size_t i = 0; i < kTermPanel; ++i) out[i] = values[i][col] * factors[i];
      }
    }
  });
  return panels;
}

void costs_by_tile(const RowSource& source, SumTile sum_tile, Indices clients, Indices sites,
                   std::size_t out_stride, double* out) {
  const MetricRows& client_rows = source.client_rows();
  const MetricRows& site_rows = source.site_rows();
  const Metric metric = source.metric();
  const Term term = term_of(metric);
  const std::size_t cols = client_rows.cols();
  const ColumnOrder order(cols);
  std::vector<double> column_factors(source.column_factors().size());
  for (std::size_t col = 0; col < column_factors.size(); ++col) {
    column_factors[order.place_of(col)] = source.column_factors()[col];
  }

  const std::size_t stride = round_up(sites.size(), kTermPanel);
  const Buffer<double> site_panels = panels_of(site_rows, sites, order);
  const Buffer<double> sums(kStrip * stride);
  const Buffer<double> counts(has_counts(term) ? kStrip * stride : 0);
  for (std::size_t index = 0; index * kStrip < clients.size(); ++index) {
    const Indices strip = block_of(clients, index, kStrip);
    const Buffer<double> client_panels = panels_of(client_rows, strip, order);
    sum_tile(term, {.clients = client_panels.data(),
                    .client_count = strip.size(),
                    .sites = site_panels.data(),
                    .site_count = sites.size(),
                    .lanes = order.lanes(),
                    .lane_ends = order.ends(),
                    .column_factors = column_factors.data(),
                    .takes_roots = source.ranks_are_squares(),
                    .sums = sums.data(),
                    .counts = counts.data(),
                    .stride = stride});
    for (std::size_t i = 0; i < strip.size(); ++i, out += out_stride) {
      const double* const line = &sums[i * stride];
      if (ranks_are_sums(metric)) {
        std::copy_n(line, sites.size(), out);
        continue;
      }
      RowPair pair{.client_factor = client_rows.factor(strip[i])};
      for (std::size_t j = 0; j < sites.size(); ++j) {
        pair.site_factor = site_rows.factor(sites[j]);
        out[j] = rank_from_sums(metric, pair,
                                {line[j], counts.empty() ? 0 : counts[i * stride + j]}, cols);
      }
    }
  }
}

}  // namespace

void RowSource::all_costs(Indices clients, Indices sites, double* out) const {
  constexpr std::size_t kMostWidenedValues = 1 << 19;
  const std::size_t most_sites = kMostWidenedValues / clients_.cols() / kTermPanel * kTermPanel;
  // A few rows would not repay their widening, unless they are short.
  const std::size_t fewer = std::min(clients.size(), sites.size());
  const bool suits_tile = clients.size() + sites.size() >= 12 && most_sites >= kStrip &&
                          (fewer >= 6 || clients_.cols() <= 8 * fewer);
  if (sum_tile_ == nullptr || !suits_tile || metric_ == Metric::haversine) {
    return CostSource::all_costs(clients, sites, out);
  }
  for (std::size_t first = 0; first < sites.size(); first += most_sites) {
    costs_by_tile(*this, sum_tile_, clients, block_of(sites, first / most_sites, most_sites),
                  sites.size(), out + first);
  }
}

}  // namespace nucleate
