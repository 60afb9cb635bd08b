// Rows, or a matrix of their costs, as the medoids and the scores take them.
#pragma once

#include <nanobind/stl/variant.h>

#include <variant>

#include "conversions.hpp"

namespace nucleate {

using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;
using Rows = std::vector<std::size_t>;
/// The numbers of clients and sites, and a function of one of each.
using Computed = std::tuple<std::size_t, std::size_t, nb::callable>;
/// Rows, or costs: stored or computed.
using Data = std::variant<Computed, AnyArray>;

inline MatrixView rows_of(const Data& data) { return view_of(std::get<AnyArray>(data)); }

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
