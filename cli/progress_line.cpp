#include "progress_line.hpp"

#include <unistd.h>

#include <cstdio>

#include "core/progress_bar.hpp"

namespace nucleate::cli {

ProgressLine::ProgressLine(bool always) : enabled_(always || isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (shown_) std::fprintf(stderr, "\r%*s\r", kProgressBarWidth, "");
}

void ProgressLine::show(const Progress& progress) {
  if (!enabled_) return;
  std::fprintf(stderr, "\r%s", progress_bar(progress).c_str());
  shown_ = true;
}

}  // namespace nucleate::cli
