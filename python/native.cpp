// The extension module: NumPy arrays to views and back, with the GIL released in between.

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

namespace nb = nanobind;
using namespace nb::literals;

namespace nucleate {
namespace {

using Array = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using WeightArray =
    std::optional<nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>>;
using OutputArray = nb::ndarray<nb::ndim<2>, nb::c_contig, nb::device::cpu>;
/// The device, threads, memory, and a function that is given the progress bar, or None; and whether
/// this is the main thread, the only one that gets signals.
using Settings = std::tuple<std::string, std::size_t, std::size_t, nb::object, bool>;

MatrixView view_of(const Array& array) {
  const bool is_float = array.dtype() == nb::dtype<float>();
  const bool many_rows = array.shape(0) > 1;
  if ((!is_float && array.dtype() != nb::dtype<double>()) ||
      (array.size() > 0 && array.shape(1) > 1 && array.stride(1) != 1) ||
      (array.size() > 0 && many_rows && array.stride(0) <= 0)) {
    reject("the array must hold float32 or float64, with each row's values adjacent");
  }
  return {array.data(), is_float ? ElementType::float32 : ElementType::float64, array.shape(0),
          array.shape(1), many_rows ? static_cast<std::size_t>(array.stride(0)) : 0};
}

std::span<const double> span_of(const WeightArray& weights) {
  if (!weights) return {};
  return {weights->data(), weights->size()};
}

/// `settings` must outlive the result.
Execution execution_of(const Settings& settings) {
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

nb::object to_numpy(Matrix matrix) {
  const auto type =
      matrix.type() == ElementType::float32 ? nb::dtype<float>() : nb::dtype<double>();
  const auto shape = {matrix.rows(), matrix.cols()};
  return to_numpy(std::move(matrix), type, shape);
}

nb::tuple py_kmeans(const Array& points, const WeightArray& weights, std::size_t n_clusters,
                    const std::optional<Array>& centers, bool random_init, std::size_t n_init,
                    std::size_t max_iter, double tol, std::uint64_t seed, bool lloyd,
                    bool keep_empty, const Settings& settings) {
  const KMeansOptions options{
      .n_clusters = n_clusters,
      .init = random_init ? Init::random : Init::kmeans_plus_plus,
      .initial_centers = centers ? std::optional(view_of(*centers)) : std::nullopt,
      .n_init = n_init,
      .max_iter = max_iter,
      .tol = tol,
      .seed = seed,
      .algorithm = lloyd ? Algorithm::lloyd : Algorithm::automatic,
      .empty_clusters = keep_empty ? EmptyClusters::keep : EmptyClusters::relocate,
      .weights = span_of(weights),
      .execution = execution_of(settings)};
  KMeansResult result = without_gil([&] { return kmeans(view_of(points), options); });
  return nb::make_tuple(to_numpy(std::move(result.centers)), to_numpy(std::move(result.labels)),
                        result.inertia, result.n_iter, to_string(result.stop_reason), result.device,
                        std::ranges::count(result.sizes, 0));
}

nb::object py_predict(const Array& points, const Array& centers, const Settings& settings) {
  return to_numpy(without_gil(
      [&] { return predict(view_of(points), view_of(centers), execution_of(settings)); }));
}

nb::tuple py_assign(const Array& points, const Array& centers, const Settings& settings) {
  auto [labels, distances] = without_gil(
      [&] { return assign(view_of(points), view_of(centers), execution_of(settings)); });
  return nb::make_tuple(to_numpy(std::move(labels)), to_numpy(std::move(distances)));
}

double py_inertia(const Array& points, const Array& centers, const WeightArray& weights,
                  const Settings& settings) {
  return without_gil([&] {
    return inertia(view_of(points), view_of(centers), span_of(weights), execution_of(settings));
  });
}

void py_transform(const Array& points, const Array& centers, const OutputArray& out,
                  const Settings& settings) {
  const auto fill = [&]<class T>(T) {
    const std::span values(static_cast<T*>(out.data()), out.size());
    without_gil(
        [&] { transform(view_of(points), view_of(centers), values, execution_of(settings)); });
  };
  if (out.dtype() == nb::dtype<float>()) return fill(float{});
  if (out.dtype() == nb::dtype<double>()) return fill(double{});
  reject("the output must hold float32 or float64");
}

}  // namespace
}  // namespace nucleate

NB_MODULE(_native, module) {
  using namespace nucleate;
  module.attr("__version__") = version();
  module.def("instruction_sets", instruction_sets,
             "The instruction sets that this processor can run, fastest first.");
  module.def("kmeans", py_kmeans, "points"_a, "weights"_a.none(), "n_clusters"_a,
             "centers"_a.none(), "random_init"_a, "n_init"_a, "max_iter"_a, "tol"_a, "seed"_a,
             "lloyd"_a, "keep_empty"_a, "settings"_a);
  module.def("predict", py_predict);
  module.def("assign", py_assign);
  module.def("inertia", py_inertia, "points"_a, "centers"_a, "weights"_a.none(), "settings"_a);
  module.def("transform", py_transform);
}
