#pragma once

#include <cstring>

#include "core/peers.hpp"
#include "core/typed_rows.hpp"

namespace nucleate {

/// Rows of any rank, on every rank. `gather_own` is given this rank's, by their places in `points`.
template <class Gather>
Matrix collect_rows(MatrixView points, std::span<const std::size_t> rows, const Peers& peers,
                    const Gather& gather_own) {
  if (peers.is_alone()) return gather_own(rows);
  std::vector<std::size_t> own;
  for (const std::size_t row : rows) {
    if (peers.owns(row)) own.push_back(row - peers.first_row());
  }
  const Matrix values = own.empty() ? Matrix() : gather_own(own);
  Matrix all(points.type(), rows.size(), points.cols());
  const std::size_t width = row_bytes_of(points);
  for (std::size_t i = 0, next = 0; i < rows.size(); ++i) {
    if (!peers.owns(rows[i])) continue;
    std::memcpy(static_cast<std::byte*>(all.data()) + i * width, fetch_row(values, next++), width);
  }
  peers.complete(all.data(), rows.size(), width,
                 [&](std::size_t i) { return peers.owns(rows[i]); });
  return all;
}

/// For points on the host.
inline Matrix collect_rows(MatrixView points, std::span<const std::size_t> rows,
                           const Peers& peers) {
  return collect_rows(points, rows, peers,
                      [&](std::span<const std::size_t> own) { return gather_rows(points, own); });
}

}  // namespace nucleate
