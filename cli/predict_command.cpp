#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "dataset.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

std::size_t count_incomplete(const io::Table& table) {
  std::size_t count = 0;
  for (std::size_t row = 0; table.has_blanks && row < table.values.rows(); ++row) {
    std::size_t col = 0;
    while (col < table.values.cols() && !std::isnan(table.values(row, col))) ++col;
    count += col < table.values.cols() ? 1 : 0;
  }
  return count;
}

}  // namespace

void run(const PredictCommand& command) {
  const std::vector<std::string> paths = io::expand_paths(command.inputs);
  std::vector<std::string> inputs = paths;
  inputs.push_back(command.model);
  io::check_outputs({command.labels}, inputs);
  const Model model = load(command.model);
  io::Wishes wishes = command.wishes;
  wishes.like = &model.columns;
  const io::Table table = io::read_shards(paths, wishes);
  print_notices(table);
  if (table.columns.names.empty() && !model.columns.names.empty()) {
    fmt::print(stderr, "nucleate: the columns have no names, and are taken in the model's order\n");
  }

  const auto began = std::chrono::steady_clock::now();
  const std::vector<std::int32_t> labels = [&] {
    ProgressLine line(command.verbose);
    return predict(model, table.values, table.has_blanks, line.watching(command.execution));
  }();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;

  if (!command.labels.empty()) io::write_labels(command.labels, labels, table.side);
  std::vector<std::size_t> sizes(model.n_clusters());
  for (const std::int32_t label : labels) {
    if (label != kNoCluster) ++sizes[label];
  }
  const std::size_t incomplete = count_incomplete(table);
  if (command.json) {
    Json summary = table_as_json(table, labels.size(), sizes);
    summary.update({{"n_incomplete", incomplete}, {"seconds", took.count()}});
    return fmt::print("{}\n", dump(summary));
  }
  fmt::print("Rows        {}{}\n{}\n{}\n", labels.size(),
             incomplete == 0 ? "" : fmt::format(", of which {} with blanks", incomplete),
             columns_as_text(table), sizes_as_text(sizes));
  if (command.labels.empty())
    fmt::print(stderr, "nucleate: add --labels FILE to keep each row's cluster\n");
}

}  // namespace nucleate::cli
