// The steps that every clustering command shares.
#pragma once

#include <chrono>
#include <string>

#include "commands.hpp"
#include "io/table.hpp"
#include "progress_line.hpp"
#include "summary.hpp"

namespace nucleate::cli {

/// Before any work is spent. `other_input` may be empty.
void check_outputs(const FitCommand& command, const std::string& other_input = {});

io::Table read_with_notices(const std::string& path, io::Order order = io::Order::rows);
/// None, if the command names no file.
Matrix read_weights(const FitCommand& command);

/// Calls `fit` with a progress line, and sets `seconds`.
template <class Fit>
auto timed_fit(const FitCommand& command, Execution& execution, double& seconds, const Fit& fit) {
  ProgressLine line(command.verbose);
  execution.on_progress = [&](const Progress& progress) { line.show(progress); };
  const auto began = std::chrono::steady_clock::now();
  auto result = fit();
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  execution.on_progress = nullptr;
  return result;
}

/// Writes the labels and centres that were asked for, and tells of empty clusters.
void write_means(const FitCommand& command, const KMeansResult& result, const io::Table& data);
void print_summary(const FitCommand& command, const Summary& summary);

}  // namespace nucleate::cli
