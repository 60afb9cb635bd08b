// NumPy arrays to views and back, with the GIL released in between.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/errors.hpp"
#include "core/progress_bar.hpp"
#include "nucleate/nucleate.hpp"
#include "points.hpp"

namespace nucleate {

using Array = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using WeightArray =
    std::optional<nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>>;
using OutputArray = nb::ndarray<nb::ndim<2>, nb::c_contig>;
/// The device, threads, memory, and a function that is given the progress bar, or None; and whether
/// this is the main thread, the only one that gets signals.
using Settings = std::tuple<std::string, std::size_t, std::size_t, nb::object, bool>;
/// A metric, and its ranges.
using NamedDistance = std::tuple<std::string, std::vector<double>>;

/// For plain floats. One dimension is one row. `transposed` views the columns as rows.
template <class Floats>
MatrixView view_of(const Floats& array, bool transposed = false) {
  const bool is_float = array.dtype() == nb::dtype<float>();
  if ((!is_float && array.dtype() != nb::dtype<double>()) || array.ndim() == 0 ||
      array.ndim() > 2) {
    reject("the array must hold float32 or float64, in one or two dimensions");
  }
  const std::size_t along = transposed ? 0 : array.ndim() - 1;
  const std::size_t rows = array.ndim() == 1 ? 1 : array.shape(1 - along);
  const std::size_t cols = array.shape(along);
  const std::int64_t stride = rows > 1 ? array.stride(1 - along) : 0;
  if (array.size() > 0 && ((cols > 1 && array.stride(along) != 1) || (rows > 1 && stride <= 0))) {
    reject("the array must have each row's values adjacent");
  }
  const MatrixView view(array.data(), is_float ? ElementType::float32 : ElementType::float64, rows,
                        cols, static_cast<std::size_t>(stride));
  return array.device_type() == nb::device::cpu::value ? view : view.on_gpu(array.device_id());
}

inline std::span<const double> span_of(const WeightArray& weights) {
  if (!weights) return {};
  return {weights->data(), weights->size()};
}

inline Distance distance_of(const NamedDistance& distance) {
  return {metric_named(std::get<0>(distance)), std::get<1>(distance)};
}

/// `settings` must outlive the result.
inline Execution execution_of(const Settings& settings) {
  const auto& [device, n_threads, max_memory, show, on_main_thread] = settings;
  // Taking the GIL while Python exits would kill a daemon thread in the middle of C++.
  if (!on_main_thread && show.is_none()) return {device, n_threads, max_memory};
  const auto on_progress = [show = nb::handle(show)](const Progress& progress) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!show.is_none()) show(progress_bar(progress));
  };
  return {device, n_threads, max_memory, on_progress};
}

template <class Body>
auto without_gil(const Body& body) {
  const nb::gil_scoped_release released;
  return body();
}

/// An array that takes over `holder` and its data.
template <class Holder>
nb::object to_numpy(Holder holder, nb::dlpack::dtype type,
                    std::initializer_list<std::size_t> shape) {
  auto held = std::make_unique<Holder>(std::move(holder));
  const nb::capsule owner(held.get(), [](void* p) noexcept { delete static_cast<Holder*>(p); });
  return nb::ndarray<nb::numpy>(held.release()->data(), shape, owner, {}, type).cast();
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_numpy(std::move(values), nb::dtype<T>(), {size});
}

inline nb::object to_numpy(Matrix matrix) {
  const auto type =
      matrix.type() == ElementType::float32 ? nb::dtype<float>() : nb::dtype<double>();
  const auto shape = {matrix.rows(), matrix.cols()};
  return to_numpy(std::move(matrix), type, shape);
}

/// Takes over the result's arrays. The last item counts the empty clusters.
inline nb::tuple take_fit(KMeansResult& result) {
  return nb::make_tuple(to_numpy(std::move(result.centers)), to_numpy(std::move(result.labels)),
                        result.inertia, result.n_iter, to_string(result.stop_reason), result.device,
                        std::ranges::count(result.sizes, 0));
}

/// Calls `body` with the array's values as a span of their own type, without the GIL.
template <class Body>
void fill(const OutputArray& out, const Body& body) {
  const auto as = [&]<class T>(T) {
    without_gil([&] { body(std::span(static_cast<T*>(out.data()), out.size())); });
  };
  if (out.dtype() == nb::dtype<float>()) return as(float{});
  if (out.dtype() == nb::dtype<double>()) return as(double{});
  reject("the output must hold float32 or float64");
}

void bind_devices(nb::module_& module);
void bind_kmeans(nb::module_& module);
void bind_medoids(nb::module_& module);
void bind_minibatch(nb::module_& module);
void bind_models(nb::module_& module);
void bind_scores(nb::module_& module);
void bind_subcluster(nb::module_& module);

}  // namespace nucleate
