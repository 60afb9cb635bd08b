#include "fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/whole_file.hpp"
#include "report/report.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

Outcome try_each_k(const FitCommand& command, const Dataset& data, const Fit& fit) {
  check_cluster_count(command.ks.back(), data.rows());
  ProgressLine line(command.verbose, /*keeps_losses=*/!command.report.empty());
  const Execution execution = line.watching(command.execution);
  const auto began = std::chrono::steady_clock::now();
  Outcome outcome;
  std::vector<Scores> scores;
  for (const std::size_t k : command.ks) {
    line.start(command.ks.size() > 1 ? fmt::format("k {}: ", k) : "");
    Clustering clustering = fit(k, execution);
    clustering.history = line.losses();
    if (command.ks.size() > 1) {
      scores.push_back(data.costs() ? score_clustering(*data.costs(), clustering.labels, execution)
                                    : score_clustering(data.points(), clustering.labels,
                                                       {.distance = clustering.model.distance,
                                                        .seed = command.seed,
                                                        .execution = execution}));
      outcome.candidates.push_back({k, clustering.model.inertia, scores.back()});
    }
    if (scores.empty() || recommend(scores) + 1 == scores.size())
      outcome.clustering = std::move(clustering);
  }
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return outcome;
}

/// Puts the model in terms of the input.
void complete(const FitCommand& command, const Dataset& data, Outcome& outcome) {
  Clustering& clustering = outcome.clustering;
  Model& model = clustering.model;
  model.columns = data.table().columns;
  model.scaling = data.scaling();
  for (std::size_t& medoid : model.medoids) medoid = data.input_row(medoid);
  clustering.parameters["n_clusters"] = model.n_clusters();
  clustering.parameters["random_state"] = command.seed;
  Json attributes = Json::object();
  for (const std::string name : {"method", "n_subclusters", "n_points"}) {
    if (clustering.extras.contains(name)) attributes[name + '_'] = clustering.extras[name];
  }
  model.details = dump({{"parameters", clustering.parameters}, {"attributes", attributes}});
  if (data.costs()) return;
  outcome.centers = model.medoids.empty() ? model.scaling.undo(model.centers)
                                          : gather_rows(data.table().values, model.medoids);
}

std::vector<std::int32_t> labels_of_all_rows(const FitCommand& command, const Dataset& data,
                                             const Clustering& clustering) {
  if (data.incomplete().empty()) return clustering.labels;
  std::vector<std::int32_t> labels(data.input_rows());
  for (std::size_t row = 0; row < data.rows(); ++row)
    labels[data.input_row(row)] = clustering.labels[row];
  const auto others = predict(clustering.model, gather_rows(data.table().values, data.incomplete()),
                              /*has_blanks=*/true, command.execution);
  for (std::size_t i = 0; i < others.size(); ++i) labels[data.incomplete()[i]] = others[i];
  return labels;
}

}  // namespace

Dataset open_dataset(const FitCommand& command, Metric metric, const std::string& other_input) {
  const std::vector<std::string> paths = io::expand_paths(command.inputs);
  std::vector<std::string> inputs = paths;
  inputs.insert(inputs.end(), {command.weights, other_input});
  io::check_outputs({command.labels, command.centers, command.model, command.report}, inputs);
  return {command, paths, metric};
}

void fit_and_write(const FitCommand& command, const Dataset& data, const Fit& fit) {
  Outcome outcome = try_each_k(command, data, fit);
  complete(command, data, outcome);
  const Clustering& clustering = outcome.clustering;
  if (const auto empty = std::ranges::count(clustering.sizes, 0); empty > 0) {
    fmt::print(stderr, "nucleate: {} of {} clusters are empty{}\n", empty, clustering.sizes.size(),
               clustering.model.inertia == 0 ? ": the data has too few distinct rows" : "");
  }
  if (!command.labels.empty())
    io::write_labels(command.labels, labels_of_all_rows(command, data, clustering),
                     data.table().side);
  if (!command.centers.empty() && data.costs()) {
    io::write_medoids(command.centers, clustering.model.medoids, data.table().side);
  } else if (!command.centers.empty()) {
    io::write_matrix(command.centers, outcome.centers, data.table().columns);
  }
  if (!command.model.empty()) save(clustering.model, command.model);
  if (!command.report.empty()) {
    io::WholeFile file(command.report);
    file.append(report_of(command, data, outcome));
    file.commit();
  }
  fmt::print("{}\n", command.json ? dump(summary_as_json(data, outcome))
                                  : summary_as_text(command, data, outcome));
}

}  // namespace nucleate::cli
