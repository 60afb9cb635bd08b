#include "kmeans/distinct_centers.hpp"

#include <bit>
#include <cstring>

#include "core/settings.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

std::vector<std::size_t> distinct_centers(MatrixView centers) {
  // Open addressing: a standard set would allocate for each centre, which a brief query notices.
  std::vector<const void*> seen(std::bit_ceil(2 * centers.rows()));
  const std::size_t bytes = row_bytes_of(centers);
  std::vector<std::size_t> distinct;
  for (std::size_t c = 0; c < centers.rows(); ++c) {
    const void* values = fetch_row(centers, c);
    std::size_t at = hash_of(values, bytes) & (seen.size() - 1);
    while (seen[at] != nullptr && std::memcmp(seen[at], values, bytes) != 0) {
      at = (at + 1) & (seen.size() - 1);
    }
    if (seen[at] != nullptr) continue;
    seen[at] = values;
    distinct.push_back(c);
  }
  return distinct;
}

}  // namespace nucleate
