#include "kmeans/distinct_centers.hpp"

#include <bit>
#include <cstring>

#include "core/settings.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

std::vector<std::size_t> distinct_centers(MatrixView centers, std::size_t copies) {
  struct Seen {
    const void* values;
    std::size_t times;
  };
  // Open addressing: a standard set would allocate for each centre, which a brief query notices.
  std::vector<Seen> seen(std::bit_ceil(2 * centers.rows()));
  const std::size_t bytes = row_bytes_of(centers);
  std::vector<std::size_t> distinct;
  for (std::size_t c = 0; c < centers.rows(); ++c) {
    const void* values = fetch_row(centers, c);
    std::size_t at = hash_of(values, bytes) & (seen.size() - 1);
    while (seen[at].times != 0 && std::memcmp(seen[at].values, values, bytes) != 0) {
      at = (at + 1) & (seen.size() - 1);
    }
    seen[at].values = values;
    if (++seen[at].times <= copies) distinct.push_back(c);
  }
  return distinct;
}

}  // namespace nucleate
