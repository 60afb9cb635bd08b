#include "link.hpp"

namespace nucleate {
namespace {

/// The scheme, the number of groups, the ratio and the landmarks' metric.
using CompressionTuple = std::tuple<std::string, std::size_t, double, std::string>;

Compression compression_of(const CompressionTuple& given) {
  const auto& [scheme, n_subclusters, ratio, metric] = given;
  return {scheme_named(scheme), n_subclusters, ratio, landmark_metric_named(metric)};
}

nb::tuple py_compress(const Points& points, const WeightArray& weights,
                      const CompressionTuple& compression, std::uint64_t seed,
                      const Settings& settings) {
  const CompressOptions options{compression_of(compression), seed, span_of(weights),
                                execution_of(settings)};
  Compressed result = without_gil([&] { return compress(Viewed(points), options); });
  return nb::make_tuple(to_numpy(std::move(result.points)), to_numpy(std::move(result.weights)));
}

nb::tuple py_subcluster(const Points& points, const WeightArray& weights, std::size_t n_clusters,
                        const CompressionTuple& compression, bool refine, std::size_t n_init,
                        std::size_t max_iter, double tol, std::uint64_t seed,
                        const Settings& settings, nb::handle link) {
  const Link ranks(link);
  const SubclusterOptions options{.n_clusters = n_clusters,
                                  .compression = compression_of(compression),
                                  .refine = refine,
                                  .n_init = n_init,
                                  .max_iter = max_iter,
                                  .tol = tol,
                                  .seed = seed,
                                  .weights = span_of(weights),
                                  .execution = execution_of(settings),
                                  .communicator = ranks.if_any()};
  SubclusterResult result = without_gil([&] { return subcluster(Viewed(points), options); });
  return nb::make_tuple(take_fit(result), result.n_subclusters, result.n_points);
}

}  // namespace

void bind_subcluster(nb::module_& module) {
  using namespace nb::literals;
  module.def("compress", py_compress, "points"_a, "weights"_a.none(), "compression"_a, "seed"_a,
             "settings"_a);
  module.def("subcluster", py_subcluster, "points"_a, "weights"_a.none(), "n_clusters"_a,
             "compression"_a, "refine"_a, "n_init"_a, "max_iter"_a, "tol"_a, "seed"_a, "settings"_a,
             "link"_a.none());
}

}  // namespace nucleate
