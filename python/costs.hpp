// Rows, or a matrix of their costs, as the medoids and the scores take them.
#pragma once

#include <nanobind/stl/variant.h>

#include <variant>

#include "conversions.hpp"

namespace nucleate {

using Rows = std::vector<std::size_t>;
/// The numbers of clients and sites, and a function of one of each.
using Computed = std::tuple<std::size_t, std::size_t, nb::callable>;
/// Rows, or costs: stored or computed.
using Data = std::variant<AnyArray, const Wrapped*, Computed>;

inline Viewed rows_of(const Data& data) {
  const auto* array = std::get_if<AnyArray>(&data);
  return array != nullptr ? Viewed(*array) : Viewed(Points(std::get<const Wrapped*>(data)));
}

/// `data` must outlive the result.
inline CostMatrix costs_of(const Data& data) {
  if (const auto* computed = std::get_if<Computed>(&data)) {
    const auto& [clients, sites, function] = *computed;
    return CostMatrix::computed(clients, sites, [call = nb::handle(function)](auto i, auto j) {
      const nb::gil_scoped_acquire gil;
      return nb::cast<double>(call(i, j));
    });
  }
  const auto& array = std::get<AnyArray>(data);
  if (array.ndim() == 1) return CostMatrix::condensed(view_of(array));
  const bool by_site = array.ndim() == 2 && array.shape(1) > 1 && array.stride(1) != 1;
  return by_site ? CostMatrix::transposed(view_of(array, true)) : CostMatrix(view_of(array));
}

inline nb::object to_indices(const Rows& rows) {
  return to_numpy(std::vector<std::ptrdiff_t>(rows.begin(), rows.end()));
}

}  // namespace nucleate
