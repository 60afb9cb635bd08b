#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "nucleate/kmeans.hpp"

namespace nucleate::testing {

/// A small k-means problem of a kind that has broken some tool: ties, duplicates, offsets, wild
/// scales and odd shapes. The points end at a page that may not be read.
struct Problem {
  explicit Problem(std::uint64_t seed);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  std::string description;
  std::shared_ptr<void> memory;
  MatrixView points;
  std::vector<double> weights;
  /// Some are rows, some repeat, and some are far from everything. Often of the other type.
  Matrix centers;
  KMeansOptions options;
};

}  // namespace nucleate::testing
