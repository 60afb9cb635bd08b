#include "conversions.hpp"

namespace nucleate {
namespace {

/// n_clusters, whether the start is random, n_init, init_size, batch_size, max_iter, tol,
/// max_no_improvement, reassignment_ratio, compute_labels and the seed.
using MiniBatchTuple =
    std::tuple<std::size_t, std::string, std::size_t, std::size_t, std::size_t, std::size_t, double,
               std::optional<std::size_t>, double, bool, std::uint64_t>;
/// The centres, their counts and the steps so far.
using State = std::tuple<Array, std::vector<double>, std::size_t>;

nb::tuple py_minibatch(const Points& points, const WeightArray& weights,
                       const std::optional<Array>& centers, const MiniBatchTuple& given,
                       bool is_partial, const std::optional<State>& state,
                       const Settings& settings) {
  const auto& [n_clusters, init, n_init, init_size, batch_size, max_iter, tol, patience,
               reassignment_ratio, compute_labels, seed] = given;
  const MiniBatchOptions options{
      .n_clusters = n_clusters,
      .init = init_named(init),
      .initial_centers = centers ? std::optional(view_of(*centers)) : std::nullopt,
      .n_init = n_init,
      .init_size = init_size,
      .batch_size = batch_size,
      .max_iter = max_iter,
      .tol = tol,
      .max_no_improvement = patience,
      .reassignment_ratio = reassignment_ratio,
      .compute_labels = compute_labels,
      .seed = seed,
      .weights = span_of(weights),
      .execution = execution_of(settings)};
  MiniBatchResult before;
  if (state) {
    const MatrixView kept = view_of(std::get<0>(*state));
    before = {{.centers = Matrix(kept.type(), kept)}, std::get<1>(*state), std::get<2>(*state)};
  }
  MiniBatchResult result = without_gil([&] {
    return is_partial ? partial_fit(Viewed(points), before, options)
                      : minibatch_kmeans(Viewed(points), options);
  });
  return nb::make_tuple(take_fit(result), result.counts, result.n_steps);
}

}  // namespace

void bind_minibatch(nb::module_& module) {
  using namespace nb::literals;
  module.def("minibatch", py_minibatch, "points"_a, "weights"_a.none(), "centers"_a.none(),
             "options"_a, "is_partial"_a, "state"_a.none(), "settings"_a);
}

}  // namespace nucleate
