#include "core/errors.hpp"
#include "fit.hpp"

namespace nucleate::cli {

void run(const SubclusterCommand& command) {
  const Dataset data = open_dataset(command, Metric::euclidean);
  SubclusterOptions options = command.options;
  set_common_options(command, data, options);
  const Compression& compression = options.compression;
  const std::string_view scheme = to_string(compression.scheme);
  fit_and_write(command, data, [&](std::size_t k, const Execution& execution) {
    options.n_clusters = k;
    options.execution = execution;
    SubclusterResult result = subcluster(data.points(), options);
    Clustering clustering = clustering_of("SubclusterKMeans", result, Metric::euclidean);
    clustering.parameters = {{"scheme", scheme},
                             {"compression", compression.ratio},
                             {"landmark_metric", to_string(compression.landmark_metric)},
                             {"refine", options.refine},
                             {"max_iter", options.max_iter},
                             {"tol", options.tol}};
    if (compression.n_subclusters != 0)
      clustering.parameters["n_subclusters"] = compression.n_subclusters;
    if (options.n_init != 0) clustering.parameters["n_init"] = options.n_init;
    clustering.extras = {
        {"scheme", scheme}, {"n_subclusters", result.n_subclusters}, {"n_points", result.n_points}};
    clustering.remark =
        concat("Groups      ", result.n_subclusters, " (", scheme, "), with ", result.n_points,
               " local centres", result.n_points < k ? ": too few, so all rows were used" : "");
    return clustering;
  });
}

}  // namespace nucleate::cli
