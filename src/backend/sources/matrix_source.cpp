#include "backend/sources/matrix_source.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

using Layout = CostMatrix::Layout;

}  // namespace

CostMatrix CostMatrix::condensed(MatrixView values) {
  if (values.rows() != 1) reject("a condensed matrix is one row, not ", values.rows());
  const std::size_t length = values.cols();
  const auto n = static_cast<std::size_t>((1 + std::sqrt(1 + 8 * static_cast<double>(length))) / 2);
  if (n * (n - 1) / 2 != length) {
    reject("a condensed matrix of n rows has n (n - 1) / 2 values, but this has ", length, ": ", n,
           " rows need ", n * (n - 1) / 2, " and ", n + 1, " need ", n * (n + 1) / 2);
  }
  return {Layout::condensed, n, n, values};
}

void check_shape(const CostMatrix& costs) {
  if (costs.clients() == 0 || costs.sites() == 0) {
    reject("the matrix is ", costs.clients(), " x ", costs.sites(), ": it has no values");
  }
  if (std::max(costs.clients(), costs.sites()) > kMaxClients) {
    reject("the matrix is ", costs.clients(), " x ", costs.sites(), "; the limit is ", kMaxClients,
           " each way");
  }
  const MatrixView values = costs.values();
  if (!values.is_plain()) reject("costs must be a plain matrix of float32 or float64");
  if (costs.layout() == Layout::computed ? !costs.function()
                                         : values.cols() > 0 && values.data() == nullptr) {
    reject("the pointer to the costs is null");
  }
  if (values.stride() < values.cols()) {
    reject("the stride of the matrix is ", values.stride(), ", less than its ", values.cols(),
           " columns");
  }
}

CostSurvey survey_costs(const CostMatrix& costs, Workers& workers) {
  const CostRange range{.allows_infinity = true};
  CostSurvey all;
  if (costs.layout() == Layout::computed) {
    for (std::size_t client = 0; client < costs.clients(); ++client) {
      for (std::size_t site = 0; site < costs.sites(); ++site) {
        const double cost = costs.function()(client, site);
        if (!range.holds(cost)) CostRange::reject_cost(cost, client, site);
        all.add(cost);
      }
      workers.poll();
    }
    return all;
  }
  const MatrixView values = costs.values();
  std::mutex mutex;
  workers.for_ranges({values.rows() * values.cols(), 3}, [&](Range cells) {
    CostSurvey part;
    with_element_type(values.type(), [&]<class T>(T) {
      for (std::size_t at = cells.begin; at < cells.end;) {
        const std::size_t col = at % values.cols();
        const std::span line(row_of<T>(values, at / values.cols()) + col,
                             std::min(values.cols() - col, cells.end - at));
        for (const double cost : line) {
          if (!range.holds(cost)) MatrixSource(costs, range).check_all();
          part.add(cost);
        }
        at += line.size();
      }
    });
    const std::scoped_lock lock(mutex);
    all = {std::max(all.largest, part.largest), all.are_whole && part.are_whole};
  });
  return all;
}

void CostRange::reject_cost(double cost, std::size_t client, std::size_t site) {
  const auto place = concat(" at row ", client, ", column ", site, " (counting from 0)");
  if (std::isnan(cost)) reject("there is a NaN among the distances", place);
  if (cost < 0) reject("Negative values in data: the distance", place, " is ", cost);
  if (std::isinf(cost)) {
    reject("there is an infinity among the distances", place, "; p_median takes unreachable pairs");
  }
  reject("the distance ", cost, place, " exceeds the limit of ", kMaxCost);
}

template <class T>
void MatrixSource::read(Pairs pairs, double* out) const {
  const T* const values = row_of<T>(values_, 0);
  // Loops of little but loads, so that many wait for memory at once.
  if (layout_ == Layout::condensed) {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      out[i] =
          pairs.client(i) == pairs.site(i) ? 0 : values[offset(pairs.client(i), pairs.site(i))];
    }
  } else if (layout_ == Layout::by_client && pairs.has_one_client()) {
    const T* const row = values + offset(pairs.client(0), 0);
    for (std::size_t i = 0; i < pairs.size(); ++i) out[i] = row[pairs.site(i)];
  } else {
    const std::size_t client_step = offset(1, 0);
    const std::size_t site_step = offset(0, 1);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      out[i] = values[pairs.client(i) * client_step + pairs.site(i) * site_step];
    }
  }
}

void MatrixSource::check(std::span<const double> costs) const {
  // As whole numbers, NaNs lie above the limit. Only signs are tested, so that SSE2 will do.
  constexpr auto kLimit = std::bit_cast<std::uint64_t>(kMaxCost);
  std::uint64_t signs = 0;
  for (const double cost : costs) {
    const auto bits = std::bit_cast<std::uint64_t>(cost);
    signs |= bits | (kLimit - bits);
  }
  if (signs >> 63 != 0 && !std::ranges::all_of(costs, [&](double x) { return range_.holds(x); })) {
    check_all();
  }
}

void MatrixSource::ranks(Pairs pairs, double* out) const {
  with_element_type(values_.type(), [&]<class T>(T) { read<T>(pairs, out); });
  check({out, pairs.size()});
}

void MatrixSource::all_costs(Indices clients, Indices sites, double* out) const {
  if (layout_ != Layout::by_client || !is_run(sites)) {
    return CostSource::all_costs(clients, sites, out);
  }
  with_element_type(values_.type(), [&]<class T>(T) {
    for (std::size_t i = 0; i < clients.size(); ++i, out += sites.size()) {
      const Index ahead = clients[std::min(i + 4, clients.size() - 1)];
      prefetch_start(row_of<T>(values_, ahead) + sites.front(), sites.size() * sizeof(T));
      std::copy_n(row_of<T>(values_, clients[i]) + sites.front(), sites.size(), out);
      check({out, sites.size()});
    }
  });
}

void MatrixSource::check_all() const {
  const bool by_site = lies_by_site();
  for (std::size_t line = 0; line < (by_site ? sites() : clients()); ++line) {
    const std::size_t first = layout_ == Layout::condensed ? line + 1 : 0;
    for (std::size_t other = first; other < (by_site ? clients() : sites()); ++other) {
      const std::size_t client = by_site ? other : line;
      const std::size_t site = by_site ? line : other;
      const double cost = values_(0, offset(client, site));
      if (!range_.holds(cost)) CostRange::reject_cost(cost, client, site);
    }
  }
}

}  // namespace nucleate
