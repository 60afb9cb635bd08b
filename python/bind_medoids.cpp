#include "costs.hpp"
#include "kmedoids/metric_input.hpp"
#include "link.hpp"

namespace nucleate {
namespace {

/// With rows: the centres, and the metric with its ranges. With costs: the medoids' indices.
using Centers = std::tuple<Array, NamedDistance>;
using Medoids = std::variant<Centers, Rows>;

nb::tuple py_kmedoids(const Data& data, const std::optional<std::string>& metric,
                      const Rows& categorical, const WeightArray& weights, std::size_t n_clusters,
                      const std::string& method, const std::string& effort,
                      const std::variant<std::string, Rows>& init, std::size_t n_init,
                      std::size_t max_iter, std::uint64_t seed, const Settings& settings,
                      nb::handle link) {
  const Link ranks(link);
  KMedoidsOptions options{.n_clusters = n_clusters,
                          .categorical = categorical,
                          .method = medoid_method_named(method),
                          .effort = effort_named(effort),
                          .n_init = n_init,
                          .max_iter = max_iter,
                          .seed = seed,
                          .weights = span_of(weights),
                          .execution = execution_of(settings),
                          .communicator = ranks.if_any()};
  if (metric) options.metric = metric_named(*metric);
  if (const auto* rows = std::get_if<Rows>(&init)) {
    if (rows->empty()) reject("there are 0 initial medoids for ", n_clusters, " clusters");
    options.initial_medoids = *rows;
  } else {
    options.init = medoid_init_named(std::get<std::string>(init));
  }
  KMedoidsResult result = without_gil([&] {
    return metric ? kmedoids(rows_of(data), options) : kmedoids(costs_of(data), options);
  });
  return nb::make_tuple(to_indices(result.medoids), to_numpy(std::move(result.labels)),
                        result.inertia, result.n_iter, to_string(result.stop_reason),
                        to_string(result.method), result.device, result.distance.ranges,
                        to_numpy(std::move(result.centers)));
}

nb::tuple py_nearest_medoids(const Data& data, const Medoids& medoids, const WeightArray& weights,
                             const Settings& settings) {
  auto [labels, loss] = without_gil([&] {
    if (const auto* centers = std::get_if<Centers>(&medoids)) {
      return nearest_medoids(rows_of(data), view_of(std::get<0>(*centers)),
                             distance_of(std::get<1>(*centers)), span_of(weights),
                             execution_of(settings));
    }
    return nearest_medoids(costs_of(data), std::get<Rows>(medoids), span_of(weights),
                           execution_of(settings));
  });
  return nb::make_tuple(to_numpy(std::move(labels)), loss);
}

void py_medoid_distances(const Data& data, const Medoids& medoids, const OutputArray& out,
                         const Settings& settings) {
  fill(out, [&](auto values) {
    if (const auto* centers = std::get_if<Centers>(&medoids)) {
      return medoid_distances(rows_of(data), view_of(std::get<0>(*centers)),
                              distance_of(std::get<1>(*centers)), values, execution_of(settings));
    }
    medoid_distances(costs_of(data), std::get<Rows>(medoids), values, execution_of(settings));
  });
}

nb::tuple py_p_median(const Data& costs, std::size_t p, const WeightArray& weights,
                      const Rows& fixed, const std::string& effort, bool bound, std::uint64_t seed,
                      const Settings& settings) {
  const PMedianOptions options{.p = p,
                               .weights = span_of(weights),
                               .fixed = fixed,
                               .effort = effort_named(effort),
                               .bound = bound,
                               .seed = seed,
                               .execution = execution_of(settings)};
  PMedianResult result = without_gil([&] { return p_median(costs_of(costs), options); });
  return nb::make_tuple(to_indices(result.sites), to_numpy(std::move(result.labels)), result.cost,
                        result.lower_bound);
}

}  // namespace

void bind_medoids(nb::module_& module) {
  using namespace nb::literals;
  module.def("kmedoids", py_kmedoids, "data"_a, "metric"_a.none(), "categorical"_a,
             "weights"_a.none(), "n_clusters"_a, "method"_a, "effort"_a, "init"_a, "n_init"_a,
             "max_iter"_a, "seed"_a, "settings"_a, "link"_a.none());
  module.def("nearest_medoids", py_nearest_medoids, "data"_a, "medoids"_a, "weights"_a.none(),
             "settings"_a);
  module.def("medoid_distances", py_medoid_distances);
  module.def("p_median", py_p_median, "costs"_a, "p"_a, "weights"_a.none(), "fixed"_a, "effort"_a,
             "bound"_a, "seed"_a, "settings"_a);
  module.def("looks_like_distances",
             [](const Points& rows) { return looks_like_distances(Viewed(rows)); });
  module.def("rows_of_costs", [](const Data& costs) { return costs_of(costs).clients(); });
}

}  // namespace nucleate
