#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate::testing {

inline std::size_t below(Random& random, std::size_t limit) {
  return Random::below(random.next(), limit);
}

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[below(random, choices.size())];
}

/// Memory for `bytes`, which end where an unreadable page starts.
std::shared_ptr<void> guarded(std::size_t bytes);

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
