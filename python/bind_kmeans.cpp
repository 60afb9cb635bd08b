#include <algorithm>

#include "conversions.hpp"

namespace nucleate {
namespace {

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
  fill(out, [&](auto values) {
    transform(view_of(points), view_of(centers), values, execution_of(settings));
  });
}

}  // namespace

void bind_kmeans(nb::module_& module) {
  using namespace nb::literals;
  module.def("kmeans", py_kmeans, "points"_a, "weights"_a.none(), "n_clusters"_a,
             "centers"_a.none(), "random_init"_a, "n_init"_a, "max_iter"_a, "tol"_a, "seed"_a,
             "lloyd"_a, "keep_empty"_a, "settings"_a);
  module.def("predict", py_predict);
  module.def("assign", py_assign);
  module.def("inertia", py_inertia, "points"_a, "centers"_a, "weights"_a.none(), "settings"_a);
  module.def("transform", py_transform);
}

}  // namespace nucleate
