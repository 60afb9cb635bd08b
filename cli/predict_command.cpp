#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <print>

#include "core/typed_rows.hpp"
#include "dataset.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/shards.hpp"
#include "summary.hpp"

namespace nucleate::cli {
namespace {

struct Tally {
  io::Table columns;  ///< The first shard's, without its rows.
  std::vector<std::size_t> sizes;
  std::size_t rows = 0;
  std::size_t incomplete = 0;
  std::chrono::duration<double> took{};
};

std::size_t count_incomplete(MatrixView values) {
  std::size_t count = 0;
  std::size_t next = 0;
  for_each_value(values, [&](std::size_t row, std::size_t, double value) {
    if (row < next || !std::isnan(value)) return;
    ++count;
    next = row + 1;
  });
  return count;
}

void note_columns(const io::Table& shard, const Model& model, Tally& tally) {
  tally.columns.columns = shard.columns;
  for (const io::SideColumn& column : shard.side) {
    tally.columns.side.push_back({column.name, column.position, column.kind, {}});
  }
  if (shard.columns.names.empty() && !model.columns.names.empty()) {
    std::println(stderr, "nucleate: the columns have no names, and are taken in the model's order");
  }
}

void print_summary(const PredictCommand& command, const Tally& tally) {
  if (command.json) {
    Json summary = table_as_json(tally.columns, tally.rows, tally.sizes);
    summary.update({{"n_incomplete", tally.incomplete}, {"seconds", tally.took.count()}});
    return std::println("{}", dump(summary));
  }
  std::print(
      "Rows        {}{}\n{}\n{}\n", tally.rows,
      tally.incomplete == 0 ? "" : std::format(", of which {} with blanks", tally.incomplete),
      columns_as_text(tally.columns), sizes_as_text(tally.sizes));
  if (command.labels.empty())
    std::println(stderr, "nucleate: add --labels FILE to keep each row's cluster");
}

}  // namespace

void run(const PredictCommand& command) {
  const std::vector<std::string> paths = io::expand_paths(command.inputs);
  std::vector<std::string> inputs = paths;
  inputs.push_back(command.model);
  io::check_outputs({command.labels}, inputs);
  const Model model = load(command.model);
  io::Wishes wishes = wishes_for(command, paths);
  wishes.like = &model.columns;

  Tally tally{.sizes = std::vector<std::size_t>(model.n_clusters())};
  std::optional<io::WholeFile> file;
  std::optional<io::LabelWriter> writer;
  if (!command.labels.empty()) writer.emplace(&file.emplace(command.labels), command.labels);
  // One shard is held at a time.
  io::for_each_shard(paths, wishes, [&](const io::Table& shard) {
    print_notices(shard);
    if (tally.rows == 0) note_columns(shard, model, tally);
    const auto began = std::chrono::steady_clock::now();
    ProgressLine line(command.verbose);
    const std::vector<std::int32_t> labels =
        predict(model, shard.values, shard.has_blanks, line.watching(command.execution));
    tally.took += std::chrono::steady_clock::now() - began;
    if (writer) writer->append(labels, shard.side);
    for (const std::int32_t label : labels) {
      if (label != kNoCluster) ++tally.sizes[label];
    }
    tally.rows += labels.size();
    if (shard.has_blanks) tally.incomplete += count_incomplete(shard.values);
  });
  if (file) file->commit();
  print_summary(command, tally);
}

}  // namespace nucleate::cli
