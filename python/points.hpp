// Users' rows, in whatever form, as views.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/variant.h>

#include <memory>
#include <variant>

#include "nucleate/rows.hpp"

namespace nb = nanobind;

namespace nucleate {

/// Of any type and strides, on the host; or plain, on a GPU. One dimension is one row.
using AnyArray = nb::ndarray<nb::ro>;

/// Rows that NumPy has no array for. It keeps their arrays alive.
struct Wrapped {
  std::vector<AnyArray> arrays;
  std::shared_ptr<RowReader> reader;
};

using Points = std::variant<AnyArray, const Wrapped*>;

/// A view, with any reader that it needs.
class Viewed {
 public:
  explicit Viewed(const AnyArray& array);
  explicit Viewed(const Points& points);

  operator MatrixView() const { return view_; }  // NOLINT(google-explicit-constructor)

 private:
  std::unique_ptr<RowReader> reader_;
  MatrixView view_;
};

void bind_points(nb::module_& module);

}  // namespace nucleate
