#include <algorithm>

#include "link.hpp"

namespace nucleate {
namespace {

/// The options in the order of `options_of`'s names for them.
using KMeansTuple =
    std::tuple<std::size_t, std::string, std::size_t, std::size_t, double, std::uint64_t,
               std::string, std::string, std::string, std::string, std::size_t, std::size_t>;

KMeansOptions options_of(const WeightArray& weights, const std::optional<Array>& centers,
                         const KMeansTuple& given, const Settings& settings) {
  const auto& [n_clusters, init, n_init, max_iter, tol, seed, algorithm, empty_clusters, effort,
               metric, size_min, size_max] = given;
  return {.n_clusters = n_clusters,
          .init = init_named(init),
          .initial_centers = centers ? std::optional(view_of(*centers)) : std::nullopt,
          .n_init = n_init,
          .max_iter = max_iter,
          .tol = tol,
          .seed = seed,
          .algorithm = algorithm_named(algorithm),
          .effort = effort_named(effort),
          .metric = metric_named(metric),
          .empty_clusters = empty_clusters_named(empty_clusters),
          .size_min = size_min,
          .size_max = size_max,
          .weights = span_of(weights),
          .execution = execution_of(settings)};
}

nb::tuple py_kmeans(const Points& points, const WeightArray& weights,
                    const std::optional<Array>& centers, const KMeansTuple& given,
                    const Settings& settings, nb::handle link) {
  const Link ranks(link);
  KMeansOptions options = options_of(weights, centers, given, settings);
  options.communicator = ranks.if_any();
  KMeansResult result = without_gil([&] { return kmeans(Viewed(points), options); });
  return take_fit(result);
}

nb::list py_kmeans_batch(const std::vector<Points>& problems, const WeightArray& weights,
                         const std::optional<Array>& centers, const KMeansTuple& given,
                         const Settings& settings) {
  const KMeansOptions options = options_of(weights, centers, given, settings);
  const std::vector<Viewed> viewed(problems.begin(), problems.end());
  const std::vector<MatrixView> views(viewed.begin(), viewed.end());
  nb::list fits;
  for (KMeansResult& result : without_gil([&] { return kmeans_batch(views, options); })) {
    fits.append(take_fit(result));
  }
  return fits;
}

nb::object py_predict(const Points& points, const Array& centers, const std::string& metric,
                      const Settings& settings) {
  return to_numpy(without_gil([&] {
    return predict(Viewed(points), view_of(centers), execution_of(settings), metric_named(metric));
  }));
}

template <class T>
using Output = nb::ndarray<T, nb::c_contig>;

void py_assign(const Points& points, const Array& centers, const std::string& metric,
               std::size_t top, const Output<std::int32_t>& labels,
               const std::optional<Output<double>>& distances, const Settings& settings) {
  const auto wanted =
      distances ? std::span(distances->data(), distances->size()) : std::span<double>();
  without_gil([&] {
    assign(Viewed(points), view_of(centers), top, {labels.data(), labels.size()}, wanted,
           execution_of(settings), metric_named(metric));
  });
}

double py_inertia(const Points& points, const Array& centers, const std::string& metric,
                  const WeightArray& weights, const Settings& settings) {
  return without_gil([&] {
    return inertia(Viewed(points), view_of(centers), span_of(weights), execution_of(settings),
                   metric_named(metric));
  });
}

void py_transform(const Points& points, const Array& centers, const std::string& metric,
                  const OutputArray& out, const Settings& settings) {
  fill(out, [&](auto values) {
    transform(Viewed(points), view_of(centers), values, execution_of(settings),
              metric_named(metric));
  });
}

}  // namespace

void bind_kmeans(nb::module_& module) {
  using namespace nb::literals;
  module.def("kmeans", py_kmeans, "points"_a, "weights"_a.none(), "centers"_a.none(), "options"_a,
             "settings"_a, "link"_a.none());
  module.def("kmeans_batch", py_kmeans_batch, "problems"_a, "weights"_a.none(), "centers"_a.none(),
             "options"_a, "settings"_a);
  module.def("predict", py_predict);
  module.def("assign", py_assign, "points"_a, "centers"_a, "metric"_a, "top"_a, "labels"_a,
             "distances"_a.none(), "settings"_a);
  module.def("inertia", py_inertia, "points"_a, "centers"_a, "metric"_a, "weights"_a.none(),
             "settings"_a);
  module.def("transform", py_transform);
}

}  // namespace nucleate
