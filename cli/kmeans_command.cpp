#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "commands.hpp"
#include "core/errors.hpp"
#include "io/output.hpp"
#include "io/table.hpp"
#include "progress_line.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

io::Table read_with_notices(const std::string& path) {
  io::Table table = io::read_table(path);
  for (const auto& notice : table.notices) fmt::print(stderr, "nucleate: {}: {}\n", path, notice);
  return table;
}

Matrix read_weights(const std::string& path) {
  const io::Table table = read_with_notices(path);
  if (table.values.cols() != 1 && table.values.rows() != 1) {
    reject(path, ": weights need one column, not ", table.values.cols());
  }
  return {ElementType::float64, table.values};
}

io::Table read_initial_centers(const std::string& path, const io::Table& data) {
  io::Table centers = read_with_notices(path);
  if (!centers.columns.empty() && !data.columns.empty() && centers.columns != data.columns) {
    reject(path, ": the column names differ from the data's, or are in another order");
  }
  return centers;
}

void check_outputs(const KMeansCommand& command) {
  std::vector taken{command.input == "-" ? "/dev/stdin" : command.input, command.weights,
                    command.initial_centers};
  std::erase(taken, "");
  for (const std::string& path : {command.labels, command.centers}) {
    if (path.empty()) continue;
    io::check_output(path, taken);
    taken.push_back(path);
  }
}

KMeansResult fit(MatrixView points, KMeansOptions options, bool verbose) {
  ProgressLine line(verbose);
  options.execution.on_progress = [&](const Progress& progress) { line.show(progress); };
  return kmeans(points, options);
}

}  // namespace

void run(const KMeansCommand& command) {
  check_outputs(command);
  const io::Table data = read_with_notices(command.input);
  KMeansOptions options = command.options;
  Matrix weights;
  if (!command.weights.empty()) weights = read_weights(command.weights);
  options.weights = weights.doubles();
  io::Table start;
  if (!command.initial_centers.empty()) {
    start = read_initial_centers(command.initial_centers, data);
    options.initial_centers = start.values;
  }

  const auto began = std::chrono::steady_clock::now();
  const KMeansResult result = fit(data.values, options, command.verbose);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;

  if (const auto empty = std::ranges::count(result.sizes, 0); empty > 0) {
    fmt::print(stderr, "nucleate: {} of {} clusters are empty{}\n", empty, result.sizes.size(),
               result.inertia == 0 ? ": the data has too few distinct rows" : "");
  }
  if (!command.labels.empty()) io::write_labels(command.labels, result.labels);
  if (!command.centers.empty()) io::write_matrix(command.centers, result.centers, data.columns);
  const Summary summary{result, data.columns, elapsed.count()};
  fmt::print("{}\n", command.json ? as_json(summary) : as_text(summary));
}

}  // namespace nucleate::cli
