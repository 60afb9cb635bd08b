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
      return "the centres moved less than --tol";
    case StopReason::cycle:
      return "the centres alternate between two places";
    case StopReason::max_iter:
      break;
  }
  return "stopped by --max-iter before converging";
}

}  // namespace

std::string as_text(const Summary& summary) {
  const KMeansResult& result = summary.result;
  const std::size_t rows = result.labels.size();
  std::string text = fmt::format(
      "Rows        {}\nColumns     {}{}\nClusters    {}\nInertia     {:.10g}\n"
      "Iterations  {} ({})\nTime        {:.3g} s on {}\n\nCluster      Rows   Share",
      rows, result.centers.cols(), column_list(summary), result.sizes.size(), result.inertia,
      result.n_iter, why_it_stopped(result.stop_reason), summary.seconds, result.device);

  std::vector<std::size_t> by_size(result.sizes.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater{}, [&](auto c) { return result.sizes[c]; });
  for (const std::size_t c : std::span(by_size).first(std::min(kMostListed, by_size.size()))) {
    const double share = 100 * static_cast<double>(result.sizes[c]) / static_cast<double>(rows);
    text += fmt::format("\n{:7} {:9} {:6.1f}%", c, result.sizes[c], share);
  }
  if (by_size.size() > kMostListed) {
    text += fmt::format("\n... and {} more, down to {} rows", by_size.size() - kMostListed,
                        result.sizes[by_size.back()]);
  }
  return text;
}

std::string as_json(const Summary& summary) {
  const KMeansResult& result = summary.result;
  std::vector<std::string> columns(summary.columns.begin(), summary.columns.end());
  while (columns.size() < result.centers.cols()) columns.push_back(std::to_string(columns.size()));
  const nlohmann::ordered_json object{{"n_samples", result.labels.size()},
                                      {"n_features", result.centers.cols()},
                                      {"n_clusters", result.centers.rows()},
                                      {"columns", columns},
                                      {"inertia", result.inertia},
                                      {"n_iter", result.n_iter},
                                      {"sizes", result.sizes},
                                      {"stop_reason", to_string(result.stop_reason)},
                                      {"device", result.device},
                                      {"seconds", summary.seconds}};
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace nucleate::cli
