#pragma once

#include <chrono>
#include <vector>

#include "nucleate/execution.hpp"

namespace nucleate::cli {

struct LossAtStep {
  std::size_t step;
  double loss;
};

/// One line on standard error that is rewritten as a run goes on, and cleared at its end.
class ProgressLine {
 public:
  /// Silent unless `always` or on a terminal.
  explicit ProgressLine(bool always, bool keeps_losses = false);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// The same, reporting to this line.
  Execution watching(Execution execution);
  /// Starts another run, with this before its phase.
  void start(std::string prefix);
  /// Those of this run that were worth their time.
  const std::vector<LossAtStep>& losses() const { return losses_; }

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);
  void note_step(const std::function<double()>& loss);

  bool enabled_;
  bool keeps_losses_;
  std::size_t width_ = 0;  ///< Of the longest line so far.
  std::string prefix_;
  std::size_t steps_ = 0;
  std::vector<LossAtStep> losses_;
  Clock::time_point began_ = Clock::now();
  Clock::duration spent_{};  ///< On losses.
};

}  // namespace nucleate::cli
