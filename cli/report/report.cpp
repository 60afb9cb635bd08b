#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <sstream>

#include "io/column_choice.hpp"
#include "io/text/records.hpp"
#include "report/charts.hpp"
#include "report/profiles.hpp"
#include "scores/projection.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

constexpr std::size_t kMostClusters = 60;
constexpr std::size_t kMostCells = 12;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 880px;
  margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin: 1.6em 0 .3em; font-size: 1.2em }
p, small, th { color: #59636e }
table { border-collapse: collapse }
th { text-align: left; font-weight: 500; white-space: nowrap }
th, td { padding: .15em 1.2em .15em 0; vertical-align: top }
.wide { width: 100% }
.wide td { border-top: 1px solid #d8dee4; padding-block: .5em }
.wide td:nth-child(-n+2) { white-space: nowrap }
.bar { height: .6em; min-width: 2px; margin-top: .3em }
.example { font-size: .87em; width: 36% }
svg { max-width: 100% }
text { font-size: 11px; fill: #59636e; text-anchor: middle }
.end { text-anchor: end }
.number { font-size: 16px; font-weight: 700; fill: #1c2128; stroke: #fff; stroke-width: 4;
  paint-order: stroke }
.grid { stroke: #e8ecf0 }
polyline { fill: none; stroke: #0072b2; stroke-width: 1.6 }
</style>
)";

std::string facts(const FitCommand& command, const Dataset& data, const Outcome& outcome) {
  std::istringstream lines(facts_as_text(command, data, outcome));
  std::string html = "<table>";
  for (std::string line; std::getline(lines, line);) {
    html += std::format("<tr><th>{}<td>{}", escaped(io::trimmed(line.substr(0, 12))),
                        escaped(line.substr(12)));
  }
  return html + "</table>";
}

std::string map_of_rows(const Dataset& data, const Clustering& clustering) {
  const Model& model = clustering.model;
  Projection projection =
      data.costs() ? project(*data.costs()) : project(data.points(), model.distance);
  const bool is_plain = projection.keeps_columns;
  const bool has_two = is_plain && data.points().cols() == 2;
  std::vector<Point> points;
  for (std::size_t i = 0; i < projection.rows.size(); ++i) {
    const std::size_t row = projection.rows[i];
    const auto cluster = static_cast<std::size_t>(clustering.labels[row]);
    const auto own = [&](std::size_t col) { return data.table().values(data.input_row(row), col); };
    points.push_back(is_plain
                         ? Point{own(0), has_two ? own(1) : static_cast<double>(cluster), cluster}
                         : Point{projection.places(i, 0), projection.places(i, 1), cluster});
  }
  const Axes axes = is_plain ? Axes{io::name_of(model.columns, 0),
                                    has_two ? io::name_of(model.columns, 1) : "cluster"}
                             : Axes{"first principal axis", "second principal axis"};
  return std::format("<h2>The rows</h2><p>{}{}</p>{}",
                     points.size() < data.rows() ? std::format("A random {} rows.", points.size())
                                                 : "Every row of the fit.",
                     is_plain ? ""
                              : " The plane keeps their distances as well as two dimensions can, "
                                "so clusters may overlap here and still be apart.",
                     scatter_chart(points, axes, /*keeps_shape=*/!is_plain));
}

std::string example_row(const Dataset& data, std::size_t row) {
  const io::Table& table = data.table();
  std::string html = std::format("<small>row {}, from 0</small>", row);
  for (const io::SideColumn& column :
       std::span(table.side).first(std::min(kMostCells, table.side.size()))) {
    if (column.cells.empty()) continue;
    html += std::format("<br><small>{}</small> <b>{}</b>", escaped(column.name),
                        escaped(io::text_of(column.cells[row]).substr(0, 200)));
  }
  const std::size_t cols = data.costs() ? 0 : table.values.cols();
  for (std::size_t col = 0; col < std::min(kMostCells, cols); ++col) {
    html += std::format("{}<small>{}</small>&nbsp;{}", col == 0 ? "<br>" : ", ",
                        table.columns.names.empty() ? "" : escaped(table.columns.names[col]),
                        escaped(value_as_text(table.columns, col, table.values(row, col))));
  }
  return html + (cols > kMostCells ? ", &hellip;" : "");
}

std::string table_of_clusters(const Dataset& data, const Clustering& clustering) {
  const std::vector<std::size_t>& sizes = clustering.sizes;
  std::vector<std::size_t> order = by_size(sizes);
  order.resize(std::min(order.size(), kMostClusters));
  std::erase_if(order, [&](std::size_t c) { return sizes[c] == 0; });
  const std::vector<Profile> profiles = profiles_of(order, data, clustering);
  std::string html = std::format(
      R"(<h2>The clusters</h2><p>{}, the largest first.</p><table class="wide"><tr><th>Cluster<th>Rows{}<th>{})",
      order.size() < sizes.size() ? std::format("{} of {}", order.size(), sizes.size()) : "All",
      data.costs() ? "" : "<th>What sets it apart",
      clustering.model.medoids.empty() ? "The row nearest its centre" : "Its medoid");
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto size = static_cast<double>(sizes[order[i]]);
    html += std::format(
        R"(<tr><td><b>{}</b><td>{} <small>{:.1f}%</small><div class="bar" style="width:{:.0f}px;background:{}"></div>)",
        order[i], sizes[order[i]], 100 * size / static_cast<double>(data.rows()),
        100 * size / static_cast<double>(sizes[order[0]]), colour_of(order[i]));
    if (!data.costs())
      html += profiles[i].traits.empty() ? "<td>Near the average in every column" : "<td>";
    for (const auto& [col, strength, own, overall] : profiles[i].traits) {
      const Columns& columns = clustering.model.columns;
      html +=
          std::format("<div>{} {}{}: <b>{}</b> <small>against {} overall</small></div>",
                      strength > 0 ? "&#9650;" : "&#9661;", columns.names.empty() ? "column " : "",
                      escaped(io::name_of(columns, col)), escaped(own), escaped(overall));
    }
    html += R"(<td class="example">)" + example_row(data, profiles[i].example);
  }
  return html + "</table>";
}

std::string choice_of_k(const Dataset& data, const Outcome& outcome) {
  if (outcome.candidates.empty()) {
    return "<h2>The choice of k</h2><p>It was given. Run with a range, such as <code>-k "
           "2..12</code>, to compare several.</p>";
  }
  const auto chart = [&](const std::string& name, const auto& value_of) {
    std::vector<Point> points;
    points.reserve(outcome.candidates.size());
    for (const Candidate& candidate : outcome.candidates)
      points.push_back({static_cast<double>(candidate.k), value_of(candidate)});
    return line_chart(points, {"k", name}, static_cast<double>(outcome.clustering.sizes.size()));
  };
  return std::format(
      "<h2>The choice of k</h2><p>{}</p>{}{}{}{}", recommendation(data, outcome),
      chart("silhouette (higher is better)", [](auto& c) { return c.scores.silhouette; }),
      chart("inertia", [](auto& c) { return c.inertia; }),
      chart("Calinski-Harabasz (higher is better)",
            [](auto& c) { return c.scores.calinski_harabasz; }),
      chart("Davies-Bouldin (lower is better)", [](auto& c) { return c.scores.davies_bouldin; }));
}

std::string convergence(const Clustering& clustering) {
  const std::vector<LossAtStep>& history = clustering.history;
  std::vector<Point> points;
  for (std::size_t i = 0; i < history.size(); i += history.size() / 500 + 1)
    points.push_back({static_cast<double>(history[i].step), history[i].loss});
  points.push_back({history.empty() ? 1 : static_cast<double>(history.back().step + 1),
                    clustering.model.inertia});
  return "<h2>Convergence</h2><p>The last point is the result. Before it the loss may rise, where "
         "a "
         "search takes in more rows, accepts a worse step to leave a local optimum, or starts "
         "again.</p>" +
         line_chart(points, {"step", "loss"});
}

}  // namespace

std::string report_of(const FitCommand& command, const Dataset& data, const Outcome& outcome) {
  const std::string file = std::filesystem::path(command.inputs[0]).filename();
  const std::string title = std::format("{} clusters in {}{}", outcome.clustering.sizes.size(),
                                        file == "-" || file.empty() ? "the input" : escaped(file),
                                        command.inputs.size() > 1 ? " and other files" : "");
  return std::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n{2}\n{3}\n{4}\n{5}\n{6}\n</html>\n",
                     kHead, title, facts(command, data, outcome),
                     map_of_rows(data, outcome.clustering),
                     table_of_clusters(data, outcome.clustering), choice_of_k(data, outcome),
                     convergence(outcome.clustering));
}

}  // namespace nucleate::cli
