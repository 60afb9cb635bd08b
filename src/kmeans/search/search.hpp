// A whole search on one sketch.
#pragma once

#include <optional>

#include "backend/sketch/sketch.hpp"
#include "checkpoint/checkpoint.hpp"
#include "core/random.hpp"
#include "kmeans/search/relocator.hpp"
#include "nucleate/effort.hpp"

namespace nucleate::search {

struct Plan {
  std::size_t clusters;
  Effort effort;
  std::size_t most_visits;  ///< Rows to match, not counting trials.
  Shares shares;
  Random random;
  Checkpoint checkpoint = {};
};

struct Outcome {
  std::vector<std::int32_t> labels;
  std::size_t visits;
};

// Both give nothing if the sketch turns out too coarse for the data.

/// Starts from the first rows as centres, and takes in the others in stages.
std::optional<Outcome> search_from_scratch(Sketch& sketch, const Plan& plan);

/// Starts from a label for each row, which leaves no cluster empty.
std::optional<Outcome> search_from(std::span<const std::int32_t> labels, Sketch& sketch,
                                   const Plan& plan);

}  // namespace nucleate::search
