#include "backend/sources/matrix_source.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {
namespace {

using Layout = CostMatrix::Layout;

}  // namespace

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
  // The top bit of `signs` tells of negatives, NaNs and costs above the limit. SSE2 cannot compare
  // 64-bit integers.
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
