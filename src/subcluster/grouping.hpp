#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/weights.hpp"
#include "core/workers.hpp"
#include "nucleate/subcluster.hpp"

namespace nucleate {

/// The rows that have weight, group by group. No group is empty.
struct Groups {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> starts;  ///< And the end.

  std::size_t size() const { return starts.size() - 1; }
  std::span<const std::size_t> operator[](std::size_t group) const {
    return std::span(rows).subspan(starts[group], starts[group + 1] - starts[group]);
  }
};

/// Working memory for each row.
inline constexpr std::size_t kGroupingBytes = 32;

/// The values must have been checked. `usual_rows` is the size to aim for if the count is left
/// open.
Groups group_by_landmarks(MatrixView points, const Weights& weights, const Compression& compression,
                          std::size_t usual_rows, Workers& workers);

}  // namespace nucleate
