#pragma once

#include "nucleate/execution.hpp"

namespace nucleate::cli {

/// One line on standard error that is rewritten as a run goes on, and cleared at its end.
class ProgressLine {
 public:
  /// Silent unless `always` or on a terminal.
  explicit ProgressLine(bool always);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const Progress& progress);

 private:
  bool enabled_;
  bool shown_ = false;
};

}  // namespace nucleate::cli
