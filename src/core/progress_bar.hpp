// The text of the progress bar, for the front ends to print.
#pragma once

#include <string>

#include "core/errors.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {

inline constexpr int kProgressBarWidth = 60;

/// Always of the same width, so that one bar overwrites the last.
inline std::string progress_bar(const Progress& progress) {
  constexpr std::size_t kCells = 24;
  std::string bar(progress.phase);
  if (progress.limit != 0) {
    std::string cells(progress.done * kCells / progress.limit, '#');
    cells.resize(kCells, '.');
    bar += concat(" [", cells, "] ", progress.done, "/", progress.limit);
  }
  bar.resize(kProgressBarWidth, ' ');
  return bar;
}

}  // namespace nucleate
