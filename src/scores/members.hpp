#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nucleate {

/// Some rows, cluster by cluster. The clusters that have rows are numbered from 0.
struct Members {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> clusters;  ///< Of each of `rows`.
  std::vector<std::size_t> ends;      ///< Of each cluster, in `rows`.

  /// Rejects labels that are not one for each of the `count` rows. `sample_size` is as in
  /// `SilhouetteOptions`.
  Members(std::span<const std::int32_t> labels, std::size_t count, std::size_t sample_size = 0,
          std::uint64_t seed = 0);

  std::size_t begin(std::size_t cluster) const { return cluster == 0 ? 0 : ends[cluster - 1]; }
  std::size_t size(std::size_t cluster) const { return ends[cluster] - begin(cluster); }
  /// Whether the scores are defined.
  bool can_be_scored() const { return ends.size() >= 2 && ends.size() < rows.size(); }
};

/// A random `size` of the rows, or all if there are no more, or if it is 0; in rising order.
std::vector<std::size_t> sample_of_rows(std::size_t count, std::size_t size, std::uint64_t seed);

}  // namespace nucleate
