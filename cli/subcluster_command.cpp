#include "fit_files.hpp"

namespace nucleate::cli {

void run(const SubclusterCommand& command) {
  check_outputs(command);
  const io::Table data = read_with_notices(command.input);
  const Matrix weights = read_weights(command);
  SubclusterOptions options = command.options;
  options.weights = weights.doubles();

  double seconds = 0;
  const SubclusterResult result = timed_fit(command, options.execution, seconds,
                                            [&] { return subcluster(data.values, options); });

  write_means(command, result, data);
  Summary summary = summary_of(result, data.values.cols(), data.columns, seconds);
  summary.scheme = to_string(options.compression.scheme);
  summary.n_subclusters = result.n_subclusters;
  summary.n_points = result.n_points;
  print_summary(command, summary);
}

}  // namespace nucleate::cli
