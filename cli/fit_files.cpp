#include "fit_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/errors.hpp"
#include "io/output.hpp"

namespace nucleate::cli {

void check_outputs(const FitCommand& command, const std::string& other_input) {
  std::vector taken{command.input == "-" ? "/dev/stdin" : command.input, command.weights,
                    other_input};
  std::erase(taken, "");
  for (const std::string& path : {command.labels, command.centers}) {
    if (path.empty()) continue;
    io::check_output(path, taken);
    taken.push_back(path);
  }
}

io::Table read_with_notices(const std::string& path, io::Order order) {
  io::Table table = io::read_table(path, order);
  for (const auto& notice : table.notices) fmt::print(stderr, "nucleate: {}: {}\n", path, notice);
  return table;
}

Matrix read_weights(const FitCommand& command) {
  if (command.weights.empty()) return {};
  const io::Table table = read_with_notices(command.weights);
  if (table.values.cols() != 1 && table.values.rows() != 1) {
    reject(command.weights, ": weights need one column, not ", table.values.cols());
  }
  return {ElementType::float64, table.values};
}

void write_means(const FitCommand& command, const KMeansResult& result, const io::Table& data) {
  if (const auto empty = std::ranges::count(result.sizes, 0); empty > 0) {
    fmt::print(stderr, "nucleate: {} of {} clusters are empty{}\n", empty, result.sizes.size(),
               result.inertia == 0 ? ": the data has too few distinct rows" : "");
  }
  if (!command.labels.empty()) io::write_labels(command.labels, result.labels);
  if (!command.centers.empty()) io::write_matrix(command.centers, result.centers, data.columns);
}

void print_summary(const FitCommand& command, const Summary& summary) {
  fmt::print("{}\n", command.json ? as_json(summary) : as_text(summary));
}

}  // namespace nucleate::cli
