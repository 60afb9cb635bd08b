#include "core/errors.hpp"
#include "fit_files.hpp"

namespace nucleate::cli {
namespace {

io::Table read_initial_centers(const std::string& path, const io::Table& data) {
  io::Table centers = read_with_notices(path);
  if (!centers.columns.empty() && !data.columns.empty() && centers.columns != data.columns) {
    reject(path, ": the column names differ from the data's, or are in another order");
  }
  return centers;
}

}  // namespace

void run(const KMeansCommand& command) {
  check_outputs(command, command.initial_centers);
  const io::Table data = read_with_notices(command.input);
  const Matrix weights = read_weights(command);
  KMeansOptions options = command.options;
  options.weights = weights.doubles();
  io::Table start;
  if (!command.initial_centers.empty()) {
    start = read_initial_centers(command.initial_centers, data);
    options.initial_centers = start.values;
  }

  double seconds = 0;
  const KMeansResult result =
      timed_fit(command, options.execution, seconds, [&] { return kmeans(data.values, options); });

  write_means(command, result, data);
  Summary summary = summary_of(result, data.values.cols(), data.columns, seconds);
  if (options.metric != Metric::euclidean) summary.metric = to_string(options.metric);
  print_summary(command, summary);
}

}  // namespace nucleate::cli
