#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/errors.hpp"
#include "fit_files.hpp"
#include "io/output.hpp"
#include "io/quote.hpp"
#include "kmedoids/metric_input.hpp"

namespace nucleate::cli {
namespace {

/// A single row or column is a condensed matrix.
CostMatrix costs_in(const io::Table& table) {
  const MatrixView values = table.values;
  if (values.rows() == 1 || values.cols() == 1) {
    return CostMatrix::condensed({values.data(), values.type(), 1, values.rows() * values.cols()});
  }
  return table.is_transposed ? CostMatrix::transposed(values) : CostMatrix(values);
}

/// Each is a column's name, or else its number.
std::vector<std::size_t> find_columns(const std::vector<std::string>& wanted,
                                      const io::Table& data) {
  std::vector<std::size_t> columns;
  for (const std::string& name : wanted) {
    std::size_t col = std::ranges::find(data.columns, name) - data.columns.begin();
    if (col == data.columns.size()) {
      for (col = 0; col < data.values.cols() && std::to_string(col) != name;) ++col;
    }
    if (col == data.values.cols())
      reject("there is no column ", io::quote(name), " to be categorical");
    columns.push_back(col);
  }
  return columns;
}

}  // namespace

void run(const KMedoidsCommand& command) {
  if (command.distances && !command.categorical.empty())
    reject("a distance matrix has no categorical columns");
  check_outputs(command);
  const io::Table data =
      read_with_notices(command.input, command.distances ? io::Order::any : io::Order::rows);
  if (!command.distances && looks_like_distances(data.values)) {
    fmt::print(stderr, "nucleate: this looks like a distance matrix; if it is, add --distances\n");
  }
  const Matrix weights = read_weights(command);
  const std::vector<std::size_t> categorical = find_columns(command.categorical, data);
  KMedoidsOptions options = command.options;
  options.weights = weights.doubles();
  options.initial_medoids = command.initial_medoids;
  options.categorical = categorical;

  double seconds = 0;
  const KMedoidsResult result = timed_fit(command, options.execution, seconds, [&] {
    return command.distances ? kmedoids(costs_in(data), options) : kmedoids(data.values, options);
  });

  if (!command.labels.empty()) io::write_labels(command.labels, result.labels);
  if (!command.centers.empty() && command.distances) {
    io::write_labels(command.centers,
                     std::vector<std::int32_t>(result.medoids.begin(), result.medoids.end()),
                     "medoid");
  } else if (!command.centers.empty()) {
    io::write_matrix(command.centers, result.centers, data.columns);
  }
  const std::size_t cols = command.distances ? result.labels.size() : data.values.cols();
  Summary summary = summary_of(result, cols, data.columns, seconds);
  if (summary.columns.size() != cols) summary.columns = {};
  summary.medoids = result.medoids;
  summary.metric = command.distances ? "precomputed" : to_string(options.metric);
  summary.method = to_string(result.method);
  print_summary(command, summary);
}

}  // namespace nucleate::cli
