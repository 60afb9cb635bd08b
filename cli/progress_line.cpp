#include "progress_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <print>

#include "core/progress_bar.hpp"

namespace nucleate::cli {

ProgressLine::ProgressLine(bool always, bool keeps_losses)
    : enabled_(always || isatty(STDERR_FILENO) != 0), keeps_losses_(keeps_losses) {}

ProgressLine::~ProgressLine() {
  if (width_ > 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(width_), "");
}

Execution ProgressLine::watching(Execution execution) {
  if (enabled_) execution.on_progress = [this](const Progress& progress) { show(progress); };
  if (enabled_ || keeps_losses_) execution.on_step = [this](const auto& loss) { note_step(loss); };
  return execution;
}

void ProgressLine::start(std::string prefix) {
  prefix_ = std::move(prefix);
  steps_ = 0;
  losses_.clear();
}

void ProgressLine::show(const Progress& progress) {
  std::string line = prefix_ + progress_bar(progress);
  line.resize(line.find_last_not_of(' ') + 1);
  if (!losses_.empty()) line += std::format(", loss {:.6g}", losses_.back().loss);
  width_ = std::max(width_, line.size());
  std::print(stderr, "\r{:{}}", line, width_);
}

/// A loss may take a pass over the data, so they get a small share of the time.
void ProgressLine::note_step(const std::function<double()>& loss) {
  using namespace std::chrono_literals;
  ++steps_;
  const Clock::time_point now = Clock::now();
  if (spent_ > (now - began_) / 30 + (keeps_losses_ ? 200ms : -1ms)) return;
  losses_.push_back({steps_, loss()});
  spent_ += Clock::now() - now;
}

}  // namespace nucleate::cli
