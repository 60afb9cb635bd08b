#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "io/quote.hpp"

namespace nucleate::cli {
namespace {

constexpr std::size_t kMostListed = 12;

std::string column_list(const Summary& summary) {
  std::string list;
  for (const std::string& name :
       summary.columns.first(std::min(kMostListed, summary.columns.size()))) {
    list += (list.empty() ? ": " : ", ") + io::printable(name);
  }
  return summary.columns.size() > kMostListed ? list + ", ..." : list;
}

const char* why_it_stopped(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return "converged";
    case StopReason::tol:
      return "little was still changing; --tol 0 goes on";
    case StopReason::cycle:
      return "the centres alternate between two places";
    case StopReason::max_iter:
      break;
  }
  return "stopped by --max-iter before converging";
}

}  // namespace

std::string as_text(const Summary& summary) {
  const auto sizes = summary.sizes;
  const bool has_medoids = !summary.medoids.empty();
  std::string text = fmt::format("Rows        {}\nColumns     {}{}\nClusters    {}\n", summary.rows,
                                 summary.cols, column_list(summary), sizes.size());
  if (!summary.metric.empty()) text += fmt::format("Metric      {}\n", summary.metric);
  if (has_medoids) {
    text += fmt::format("Method      {}{}\n", summary.method,
                        summary.method == "narrowed" ? " (swaps on a sample, then all rows)" : "");
  }
  if (!summary.scheme.empty()) {
    text += fmt::format("Groups      {} ({}), with {} local centres{}\n", summary.n_subclusters,
                        summary.scheme, summary.n_points,
                        summary.n_points < sizes.size() ? ": too few, so all rows were used" : "");
  }
  text += fmt::format(
      "Inertia     {:.10g}\nIterations  {} ({})\nTime        {:.3g} s on {}\n\nCluster      Rows   "
      "Share{}",
      summary.inertia, summary.n_iter, why_it_stopped(summary.stop_reason), summary.seconds,
      summary.device, has_medoids ? "  Medoid (row, from 0)" : "");

  std::vector<std::size_t> by_size(sizes.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater{}, [&](auto c) { return sizes[c]; });
  for (const std::size_t c : std::span(by_size).first(std::min(kMostListed, by_size.size()))) {
    const double share = 100 * static_cast<double>(sizes[c]) / static_cast<double>(summary.rows);
    text += fmt::format("\n{:7} {:9} {:6.1f}%", c, sizes[c], share);
    if (has_medoids) text += fmt::format("  {}", summary.medoids[c]);
  }
  if (by_size.size() > kMostListed) {
    text += fmt::format("\n... and {} more, down to {} rows", by_size.size() - kMostListed,
                        sizes[by_size.back()]);
  }
  return text;
}

std::string as_json(const Summary& summary) {
  std::vector<std::string> columns(summary.columns.begin(), summary.columns.end());
  while (columns.size() < summary.cols) columns.push_back(std::to_string(columns.size()));
  nlohmann::ordered_json object{{"n_samples", summary.rows},
                                {"n_features", summary.cols},
                                {"n_clusters", summary.sizes.size()},
                                {"columns", columns},
                                {"inertia", summary.inertia},
                                {"n_iter", summary.n_iter},
                                {"sizes", summary.sizes},
                                {"stop_reason", to_string(summary.stop_reason)},
                                {"device", summary.device},
                                {"seconds", summary.seconds}};
  if (!summary.metric.empty()) object["metric"] = summary.metric;
  if (!summary.medoids.empty()) {
    object["medoids"] = summary.medoids;
    object["method"] = summary.method;
  }
  if (!summary.scheme.empty()) {
    object["scheme"] = summary.scheme;
    object["n_subclusters"] = summary.n_subclusters;
    object["n_points"] = summary.n_points;
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace nucleate::cli
