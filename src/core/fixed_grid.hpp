// Exact sums in plain doubles. A term is cut at fixed binary places into limbs, each narrow enough
// that adding every row's share never rounds (Rump, Ogita and Oishi, 2008). So sums ignore the
// order, a row can be taken out again, and the arithmetic vectorises on any hardware.
//
// Kernels include this file: it has plain data and static functions only.
#pragma once

#include <cstddef>
#include <cstring>

#include "core/on_any_device.hpp"

namespace nucleate {

struct FixedGrid {
  std::size_t limbs;
  /// For each limb but the last, a number whose last place is that limb's unit.
  const double* splitters;
};

/// One cluster's record: `values.limbs` runs of `cols` sums, then the limbs of its weight.
struct SumLayout {
  std::size_t cols;
  FixedGrid values;
  FixedGrid weights;
};

/// Cuts `term`, a double or a vector of them, and calls `add(limb, part)` for limbs that lie
/// `stride` doubles apart.
template <class Term, class Add>
NUCLEATE_ANY_DEVICE static inline void for_each_part(Term term, FixedGrid grid, double* limb,
                                                     std::size_t stride, Add add) {
  for (std::size_t i = 0; i + 1 < grid.limbs; ++i, limb += stride) {
    const Term part = (term + grid.splitters[i]) - grid.splitters[i];
    add(limb, part);
    term -= part;
  }
  add(limb, term);
}

template <class Term>
static inline void deposit(Term term, FixedGrid grid, double* limbs, std::size_t stride) {
  for_each_part(term, grid, limbs, stride, [](double* limb, Term part) {
    Term sum;
    std::memcpy(&sum, limb, sizeof sum);
    sum += part;
    std::memcpy(limb, &sum, sizeof sum);
  });
}

/// Adds a row's weight, and its weighted values from column `first` on, to a cluster's record. A
/// negative weight takes the row out.
template <class T>
static inline void deposit_row(const SumLayout& layout, double* record, const T* row, double weight,
                               std::size_t first = 0) {
  for (std::size_t col = first; col < layout.cols; ++col) {
    deposit(weight * row[col], layout.values, record + col, layout.cols);
  }
  deposit(weight, layout.weights, record + layout.values.limbs * layout.cols, 1);
}

}  // namespace nucleate
