#include "scores/members.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/random.hpp"

namespace nucleate {

Members::Members(std::span<const std::int32_t> labels, std::size_t count, std::size_t sample_size,
                 std::uint64_t seed)
    : rows(sample_of_rows(count, sample_size, seed)) {
  if (labels.size() != count) reject("there are ", labels.size(), " labels for ", count, " rows");
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return labels[row]; });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    clusters.push_back(ends.size());
    if (i + 1 == rows.size() || labels[rows[i + 1]] != labels[rows[i]]) ends.push_back(i + 1);
  }
}

std::vector<std::size_t> sample_of_rows(std::size_t count, std::size_t size, std::uint64_t seed) {
  if (size == 0 || size > count) size = count;
  std::vector<std::size_t> rows;
  Random random(seed);
  for (std::size_t row = 0; rows.size() < size; ++row) {
    if (Random::below(random.next(), count - row) < size - rows.size()) rows.push_back(row);
  }
  return rows;
}

}  // namespace nucleate
