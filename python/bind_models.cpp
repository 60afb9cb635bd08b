#include <nanobind/stl/map.h>

#include <system_error>

#include "conversions.hpp"

namespace nucleate {
namespace {

/// Raises what Python's own file functions would, such as FileNotFoundError.
template <class Body>
auto on_file(const Body& body) try {
  return body();
} catch (const std::system_error& error) {
  PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
  throw nb::python_error();
}

void bind_parts(nb::module_& module) {
  nb::class_<Columns>(module, "Columns")
      .def_rw("names", &Columns::names)
      .def_rw("positions", &Columns::positions)
      .def_rw("file_cols", &Columns::file_cols)
      .def_rw("categories", &Columns::categories);
  nb::class_<Scaling>(module, "Scaling")
      .def_rw("offsets", &Scaling::offsets)
      .def_rw("scales", &Scaling::scales);
  module.def("scale", [](const Points& points, std::vector<double> offsets,
                         std::vector<double> scales, bool undoes) {
    const Scaling scaling{std::move(offsets), std::move(scales)};
    return to_numpy(without_gil(
        [&] { return undoes ? scaling.undo(Viewed(points)) : scaling.apply(Viewed(points)); }));
  });
}

}  // namespace

void bind_models(nb::module_& module) {
  bind_parts(module);
  nb::class_<Model>(module, "Model")
      .def(nb::init<>())
      .def_rw("estimator", &Model::estimator)
      .def_prop_rw(
          "centers", [](const Model& model) { return to_numpy(model.centers); },
          [](Model& model, const Array& centers) {
            model.centers = Matrix(view_of(centers).type(), view_of(centers));
          })
      .def_prop_rw(
          "distance",
          [](const Model& model) {
            return std::tuple(to_string(model.distance.metric), model.distance.ranges);
          },
          [](Model& model, const NamedDistance& distance) {
            model.distance = distance_of(distance);
          })
      .def_rw("columns", &Model::columns)
      .def_rw("scaling", &Model::scaling)
      .def_rw("medoids", &Model::medoids)
      .def_rw("inertia", &Model::inertia)
      .def_rw("n_iter", &Model::n_iter)
      .def_prop_rw(
          "stop_reason", [](const Model& model) { return to_string(model.stop_reason); },
          [](Model& model, std::string_view name) { model.stop_reason = stop_reason_named(name); })
      .def_rw("details", &Model::details);
  // A path is bytes, since it need not be UTF-8.
  module.def("save", [](const Model& model, const nb::bytes& path) {
    on_file([&] { save(model, path.c_str()); });
  });
  module.def("load",
             [](const nb::bytes& path) { return on_file([&] { return load(path.c_str()); }); });
}

}  // namespace nucleate
