#include "costs.hpp"
#include "scores/projection.hpp"

namespace nucleate {
namespace {

using LabelArray = nb::ndarray<const std::int32_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
/// None for a matrix of costs.
using AnyDistance = std::optional<NamedDistance>;

/// Binds a score that has one overload for costs and one for rows.
template <class Score>
void bind_score(nb::module_& module, const char* name, Score score) {
  using namespace nb::literals;
  const auto call = [score](const Data& data, const LabelArray& given, const AnyDistance& distance,
                            std::size_t sample_size, std::uint64_t seed, const Settings& settings) {
    const std::span labels(given.data(), given.size());
    const Execution execution = execution_of(settings);
    return without_gil([&] {
      if (!distance) return score(costs_of(data), labels, execution);
      return score(rows_of(data), labels,
                   SilhouetteOptions{distance_of(*distance), sample_size, seed, execution});
    });
  };
  module.def(name, call, "data"_a, "labels"_a, "distance"_a.none(), "sample_size"_a, "seed"_a,
             "settings"_a);
}

nb::tuple py_project(const Data& data, const AnyDistance& distance) {
  Projection projection = without_gil([&] {
    return distance ? project(rows_of(data), distance_of(*distance)) : project(costs_of(data));
  });
  return nb::make_tuple(to_indices(projection.rows), to_numpy(std::move(projection.places)),
                        projection.keeps_columns);
}

}  // namespace

void bind_scores(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Scores>(module, "Scores")
      .def_ro("silhouette", &Scores::silhouette)
      .def_ro("silhouette_rows", &Scores::silhouette_rows)
      .def_ro("calinski_harabasz", &Scores::calinski_harabasz)
      .def_ro("davies_bouldin", &Scores::davies_bouldin);
  bind_score(module, "silhouette", [](const auto&... given) { return silhouette_score(given...); });
  bind_score(module, "score_clustering",
             [](const auto&... given) { return score_clustering(given...); });
  module.def("recommend",
             [](const std::vector<Scores>& candidates) { return recommend(candidates); });
  module.def("project", py_project, "data"_a, "distance"_a.none());
}

}  // namespace nucleate
