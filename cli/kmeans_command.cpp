#include "fit.hpp"
#include "io/input.hpp"

namespace nucleate::cli {
namespace {

Json parameters_of(const KMeansOptions& options) {
  const auto count_or = [](std::size_t count, const Json& otherwise) {
    return count == 0 ? otherwise : Json(count);
  };
  return {{"init", to_string(options.init)},
          {"n_init", count_or(options.n_init, "auto")},
          {"max_iter", options.max_iter},
          {"tol", options.tol},
          {"algorithm", to_string(options.algorithm)},
          {"effort", to_string(options.effort)},
          {"metric", to_string(options.metric)},
          {"empty_clusters", to_string(options.empty_clusters)},
          {"size_min", count_or(options.size_min, nullptr)},
          {"size_max", count_or(options.size_max, nullptr)}};
}

}  // namespace

void run(const KMeansCommand& command) {
  KMeansOptions options = command.options;
  const Dataset data = open_dataset(command, options.metric, command.initial_centers);
  set_common_options(command, data, options);
  Matrix start;
  if (!command.initial_centers.empty()) {
    const io::Table centers =
        io::read_table(command.initial_centers, {.like = &data.table().columns});
    print_notices(centers);
    options.initial_centers = start = data.scaling().apply(centers.values);
  }
  fit_and_write(command, data, [&](std::size_t k, const Execution& execution) {
    options.n_clusters = k;
    options.execution = execution;
    Clustering clustering = clustering_of("KMeans", kmeans(data.points(), options), options.metric);
    clustering.parameters = parameters_of(options);
    if (options.metric != Metric::euclidean)
      clustering.extras["metric"] = to_string(options.metric);
    return clustering;
  });
}

}  // namespace nucleate::cli
