#include <algorithm>

#include "core/errors.hpp"
#include "fit.hpp"
#include "io/column_choice.hpp"

namespace nucleate::cli {
namespace {

/// The columns of text, and those that the user lists.
std::vector<std::size_t> categorical_columns(const KMedoidsCommand& command,
                                             const Columns& columns) {
  std::vector<std::string> names(columns.names.empty() ? 0 : columns.file_cols);
  for (std::size_t col = 0; col < columns.names.size(); ++col)
    names[columns.positions[col]] = columns.names[col];
  const auto listed = io::find_columns(command.wishes.categorical, names, columns.file_cols);
  std::vector<std::size_t> found;
  for (std::size_t col = 0; col < columns.positions.size(); ++col) {
    if (columns.categories.contains(col) || std::ranges::contains(listed, columns.positions[col]))
      found.push_back(col);
  }
  return found;
}

/// From the input's rows to those of the fit.
std::vector<std::size_t> initial_medoids(const KMedoidsCommand& command, const Dataset& data) {
  std::vector<std::size_t> rows = command.initial_medoids;
  for (std::size_t& row : rows) {
    const auto later = std::ranges::lower_bound(data.all_incomplete(), row);
    if (later != data.all_incomplete().end() && *later == row)
      reject("row ", row, " has a blank, and cannot be a medoid");
    row -= later - data.all_incomplete().begin();
  }
  return rows;
}

}  // namespace

void run(const KMedoidsCommand& command) {
  if (command.distances && !command.wishes.categorical.empty())
    reject("a distance matrix has no categorical columns");
  KMedoidsOptions options = command.options;
  const Dataset data = open_dataset(command, options.metric);
  const std::vector<std::size_t> categorical = categorical_columns(command, data.table().columns);
  const std::vector<std::size_t> start = initial_medoids(command, data);
  set_common_options(command, data, options);
  options.initial_medoids = start;
  options.categorical = categorical;
  fit_and_write(command, data, [&](std::size_t k, const Execution& execution) {
    options.n_clusters = k;
    options.execution = execution;
    KMedoidsResult result =
        data.costs() ? kmedoids(*data.costs(), options) : kmedoids(data.points(), options);
    Clustering clustering = clustering_of("KMedoids", result, options.metric);
    clustering.model.distance = result.distance;
    clustering.model.medoids = result.medoids;
    const std::string_view metric = command.distances ? "precomputed" : to_string(options.metric);
    clustering.parameters = {{"metric", metric},
                             {"method", to_string(options.method)},
                             {"effort", to_string(options.effort)},
                             {"init", to_string(options.init)},
                             {"n_init", options.n_init},
                             {"max_iter", options.max_iter}};
    if (!categorical.empty()) clustering.parameters["categorical_features"] = categorical;
    clustering.extras = {{"metric", metric}, {"method", to_string(result.method)}};
    clustering.remark = concat(
        "Method      ", to_string(result.method),
        result.method == MedoidMethod::narrowed ? " (swaps on a sample, then all rows)" : "");
    return clustering;
  });
}

}  // namespace nucleate::cli
