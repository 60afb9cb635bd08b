#include "fit.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <format>
#include <print>

#include "core/errors.hpp"
#include "core/rows/collected_rows.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"
#include "distributed/share.hpp"
#include "io/input.hpp"
#include "io/model_file.hpp"
#include "io/output.hpp"
#include "io/whole_file.hpp"
#include "report/report.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

Outcome try_each_k(const FitCommand& command, const Dataset& data, const Fit& fit) {
  check_cluster_count(command.ks.back(), data.all_rows());
  ProgressLine line(command.verbose, /*keeps_losses=*/!command.report.empty());
  const Execution execution =
      command.peers.rank() == 0 ? line.watching(command.execution) : command.execution;
  const auto began = std::chrono::steady_clock::now();
  Outcome outcome;
  std::vector<Scores> scores;
  for (const std::size_t k : command.ks) {
    line.start(command.ks.size() > 1 ? std::format("k {}: ", k) : "");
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
  const Peers& peers = data.input_peers();
  for (std::size_t& medoid : model.medoids) {
    medoid = data.input_number(medoid);
    const std::string own = peers.owns(medoid) ? data.name_of_row(medoid - peers.first_row()) : "";
    outcome.medoid_names.push_back(std::ranges::max(peers.gather(own)));
  }
  clustering.parameters["n_clusters"] = model.n_clusters();
  clustering.parameters["random_state"] = command.seed;
  Json attributes = Json::object();
  for (const std::string name : {"method", "n_subclusters", "n_points"}) {
    if (clustering.extras.contains(name)) attributes[name + '_'] = clustering.extras[name];
  }
  model.details = dump({{"parameters", clustering.parameters}, {"attributes", attributes}});
  if (data.costs()) return;
  if (model.medoids.empty()) {
    outcome.centers = model.scaling.undo(model.centers);
  } else {
    const Share share(data.table().values, {}, peers);
    outcome.centers = collect_rows(share.points(), model.medoids, share.peers());
  }
}

std::vector<std::int32_t> labels_with_incomplete(const FitCommand& command, const Dataset& data,
                                                 const Clustering& clustering) {
  std::vector<std::int32_t> labels(data.input_rows());
  for (std::size_t row = 0; row < data.rows(); ++row)
    labels[data.input_row(row)] = clustering.labels[row];
  const auto others = predict(clustering.model, gather_rows(data.table().values, data.incomplete()),
                              /*has_blanks=*/true, command.execution);
  for (std::size_t i = 0; i < others.size(); ++i) labels[data.incomplete()[i]] = others[i];
  return labels;
}

/// No file is replaced until all are on the disk.
void write_files(const FitCommand& command, const Dataset& data, const Outcome& outcome) {
  const Clustering& clustering = outcome.clustering;
  const bool writes = command.peers.rank() == 0;
  std::deque<io::WholeFile> files;
  if (!command.labels.empty()) {
    io::LabelWriter writer(writes ? &files.emplace_back(command.labels) : nullptr, command.labels,
                           command.peers);
    if (data.incomplete().empty()) {
      writer.append(clustering.labels, data.table().side);
    } else {
      writer.append(labels_with_incomplete(command, data, clustering), data.table().side);
    }
  }
  if (!writes) return;
  if (const std::string& path = command.centers; !path.empty() && data.costs()) {
    io::write_medoids(files.emplace_back(path), path, clustering.model.medoids, data.table().side);
  } else if (!path.empty()) {
    io::write_matrix(files.emplace_back(path), path, outcome.centers, data.table().columns);
  }
  if (!command.model.empty())
    files.emplace_back(command.model).append(io::encode_model(clustering.model));
  if (!command.report.empty())
    files.emplace_back(command.report).append(report_of(command, data, outcome));
  for (io::WholeFile& file : files) file.finish();
  for (io::WholeFile& file : files) file.commit();
}

}  // namespace

Dataset open_dataset(const FitCommand& command, Metric metric, const std::string& other_input) {
  if (command.ks.size() > 1 && (!command.checkpoint.empty() || !command.peers.is_alone())) {
    reject("with --checkpoint or under mpirun, -k takes one value");
  }
  if (!command.peers.is_alone() && (command.distances || !command.report.empty())) {
    reject(command.distances ? "--distances" : "--report", " needs one process, not mpirun");
  }
  const std::vector<std::string> paths = io::expand_paths(command.inputs);
  std::vector<std::string> inputs = paths;
  inputs.insert(inputs.end(), {command.weights, other_input});
  if (command.peers.rank() == 0) {
    io::check_outputs(
        {command.labels, command.centers, command.model, command.report, command.checkpoint},
        inputs);
  }
  return {command, paths, metric};
}

void fit_and_write(const FitCommand& command, const Dataset& data, const Fit& fit) {
  Outcome outcome = try_each_k(command, data, fit);
  complete(command, data, outcome);
  write_files(command, data, outcome);
  if (command.peers.rank() != 0) return;
  const Clustering& clustering = outcome.clustering;
  if (const auto empty = std::ranges::count(clustering.sizes, 0); empty > 0) {
    std::println(stderr, "nucleate: {} of {} clusters are empty{}", empty, clustering.sizes.size(),
                 clustering.model.inertia == 0 ? ": the data has too few distinct rows" : "");
  }
  std::println("{}", command.json ? dump(summary_as_json(data, outcome))
                                  : summary_as_text(command, data, outcome));
}

}  // namespace nucleate::cli
