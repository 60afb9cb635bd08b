#include "summary.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "io/column_choice.hpp"
#include "io/quote.hpp"

namespace nucleate::cli {
namespace {

constexpr std::size_t kMostClusters = 20;
constexpr std::size_t kMostNames = 40;
constexpr std::size_t kMostCenterCols = 8;

/// Runs of positions are written as ranges.
std::string column_list(const Columns& columns) {
  const std::vector<std::size_t>& positions = columns.positions;
  std::string list;
  for (std::size_t col = 0, count = 0; col < positions.size(); ++col) {
    if (++count > kMostNames)
      return std::format("{} and {} more, which --json lists", list, positions.size() - col);
    list += (col == 0 ? "" : ", ") + io::printable(io::name_of(columns, col));
    const std::size_t first = col;
    while (columns.names.empty() && col + 1 < positions.size() &&
           positions[col + 1] == positions[col] + 1)
      ++col;
    if (col > first) list += std::format("..{}", positions[col]);
  }
  return list;
}

const char* why_it_stopped(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return "converged";
    case StopReason::tol:
      return "the changes had become small; --tol 0 goes on";
    case StopReason::cycle:
      return "the centres alternate between two places";
    case StopReason::max_iter:
      break;
  }
  return "stopped by --max-iter before converging";
}

std::string candidates_as_text(const Dataset& data, const Outcome& outcome) {
  const auto score = [](double value) {
    return std::isnan(value) ? "-" : std::format("{:.4g}", value);
  };
  std::string text = std::format("{:>7} {:>14} {:>11} {:>18} {:>15}\n", "k", "Inertia",
                                 "Silhouette", "Calinski-Harabasz", "Davies-Bouldin");
  for (const auto& [k, inertia, scores] : outcome.candidates) {
    text +=
        std::format("{:7} {:14.8g} {:>11} {:>18} {:>15}\n", k, inertia, score(scores.silhouette),
                    score(scores.calinski_harabasz), score(scores.davies_bouldin));
  }
  return text + recommendation(data, outcome) + "\n\n";
}

/// A cluster's medoid, or its centre if that is short enough to read.
std::string describe(const Outcome& outcome, std::size_t cluster) {
  const Model& model = outcome.clustering.model;
  const bool is_heading = cluster == model.n_clusters();
  if (!model.medoids.empty()) {
    if (is_heading) return "  Medoid (row, from 0)";
    const std::string name = io::printable(outcome.medoid_names[cluster]);
    return name.empty() ? std::format("  {}", model.medoids[cluster])
                        : std::format("  {} ({})", name, model.medoids[cluster]);
  }
  std::string text;
  for (std::size_t col = 0;
       outcome.centers.cols() <= kMostCenterCols && col < outcome.centers.cols(); ++col) {
    const std::string name = io::printable(io::name_of(model.columns, col));
    text += std::format(
        "  {:>{}}",
        is_heading ? name : value_as_text(model.columns, col, outcome.centers(cluster, col)),
        std::max<std::size_t>(name.size(), 9));
  }
  return text;
}

}  // namespace

std::vector<std::size_t> by_size(std::span<const std::size_t> sizes) {
  std::vector<std::size_t> order(sizes.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater{}, [&](auto c) { return sizes[c]; });
  return order;
}

std::string value_as_text(const Columns& columns, std::size_t col, double value) {
  if (std::isnan(value)) return "blank";
  if (columns.categories.contains(col))
    return columns.categories.at(col)[static_cast<std::size_t>(value)];
  return std::abs(value) >= 1e4 && std::abs(value) < 1e9 ? std::format("{:.0f}", value)
                                                         : std::format("{:.4g}", value);
}

std::string columns_as_text(const io::Table& table) {
  std::string text = std::format("Columns     {}: {}\n", table.columns.positions.size(),
                                 column_list(table.columns));
  for (std::size_t i = 0; i < table.side.size(); ++i) {
    text += std::format("{}{} ({}){}", i == 0 ? "Kept aside  " : ", ",
                        io::printable(table.side[i].name), table.side[i].kind,
                        i + 1 == table.side.size() ? "\n" : "");
  }
  return text;
}

std::string sizes_as_text(std::span<const std::size_t> sizes,
                          const std::function<std::string(std::size_t)>& describe) {
  const auto rows =
      static_cast<double>(std::max<std::size_t>(std::reduce(sizes.begin(), sizes.end()), 1));
  const std::vector<std::size_t> order = by_size(sizes);
  std::string text = "Cluster      Rows   Share" + (describe ? describe(sizes.size()) : "");
  for (const std::size_t c : std::span(order).first(std::min(kMostClusters, order.size()))) {
    text += std::format("\n{:7} {:9} {:6.1f}%{}", c, sizes[c],
                        100 * static_cast<double>(sizes[c]) / rows, describe ? describe(c) : "");
  }
  if (order.size() <= kMostClusters) return text;
  return text + std::format("\n... and {} more, down to {} rows", order.size() - kMostClusters,
                            sizes[order.back()]);
}

std::string recommendation(const Dataset& data, const Outcome& outcome) {
  const std::size_t k = outcome.clustering.sizes.size();
  const Scores& scores = std::ranges::find(outcome.candidates, k, &Candidate::k)->scores;
  if (std::isnan(scores.silhouette)) return std::format("No k has a silhouette, so {} is used.", k);
  return std::format("Recommended: k = {}, with the highest silhouette{}.{}", k,
                     scores.silhouette_rows < data.all_rows()
                         ? std::format(" on a sample of {} rows", scores.silhouette_rows)
                         : "",
                     scores.silhouette < 0.25 ? " It is low: no k separates these rows well." : "");
}

std::string facts_as_text(const FitCommand& command, const Dataset& data, const Outcome& outcome) {
  const Clustering& clustering = outcome.clustering;
  const Model& model = clustering.model;
  std::string text = std::format("Rows        {}", data.all_rows());
  if (!data.all_incomplete().empty()) {
    text += std::format(
        ", and {} with blanks that stayed out of the fit and are labelled from their other columns",
        data.all_incomplete().size());
  }
  text += '\n' + (data.costs() ? "" : columns_as_text(data.table()));
  if (command.scale != Scaling::Kind::none) {
    text += std::format(
        "Scaled      {}; the centres are in the original units, and the inertia is not\n",
        command.scale == Scaling::Kind::minmax ? "minmax" : "standard");
  }
  text += std::format("Clusters    {}\n", clustering.sizes.size());
  if (clustering.extras.contains("metric"))
    text += std::format("Metric      {}\n", clustering.extras["metric"].get<std::string>());
  if (!clustering.remark.empty()) text += clustering.remark + '\n';
  return text +
         std::format("Inertia     {:.10g}\nIterations  {} ({})\nTime        {:.3g} s on {}\n",
                     model.inertia, model.n_iter, why_it_stopped(model.stop_reason),
                     outcome.seconds, clustering.device);
}

std::string summary_as_text(const FitCommand& command, const Dataset& data,
                            const Outcome& outcome) {
  return (outcome.candidates.empty() ? "" : candidates_as_text(data, outcome)) +
         facts_as_text(command, data, outcome) + '\n' +
         sizes_as_text(outcome.clustering.sizes,
                       [&](std::size_t c) { return describe(outcome, c); });
}

Json table_as_json(const io::Table& table, std::size_t rows, std::span<const std::size_t> sizes) {
  std::vector<std::string> columns(table.columns.positions.size());
  for (std::size_t col = 0; col < columns.size(); ++col)
    columns[col] = io::name_of(table.columns, col);
  Json object{{"n_samples", rows},
              {"n_features", columns.size()},
              {"n_clusters", sizes.size()},
              {"columns", columns},
              {"sizes", sizes}};
  for (const io::SideColumn& column : table.side) object["kept_aside"].push_back(column.name);
  return object;
}

Json summary_as_json(const Dataset& data, const Outcome& outcome) {
  const Clustering& clustering = outcome.clustering;
  const Model& model = clustering.model;
  Json object = table_as_json(data.table(), data.all_rows(), clustering.sizes);
  object.update({{"inertia", model.inertia},
                 {"n_iter", model.n_iter},
                 {"stop_reason", to_string(model.stop_reason)},
                 {"device", clustering.device},
                 {"seconds", outcome.seconds}});
  object.update(clustering.extras);
  if (!data.all_incomplete().empty()) object["n_incomplete"] = data.all_incomplete().size();
  if (!model.medoids.empty()) object["medoids"] = model.medoids;
  if (!model.medoids.empty() && !data.table().side.empty())
    object["medoid_names"] = outcome.medoid_names;
  for (const auto& [k, inertia, scores] : outcome.candidates) {
    object["best_k"] = clustering.sizes.size();
    object["candidates"].push_back({{"k", k},
                                    {"inertia", inertia},
                                    {"silhouette", scores.silhouette},
                                    {"silhouette_rows", scores.silhouette_rows},
                                    {"calinski_harabasz", scores.calinski_harabasz},
                                    {"davies_bouldin", scores.davies_bouldin}});
  }
  return object;
}

}  // namespace nucleate::cli
