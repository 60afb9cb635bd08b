// A job's rows on the card: all at once if they fit, and else a tile at a time.
#pragma once

#include <functional>
#include <optional>

#include "backend/cuda/codes.hpp"
#include "backend/cuda/resident.hpp"
#include "backend/session.hpp"

namespace nucleate::cuda {

/// Kernels number a tile's rows from 0.
struct Tile {
  Rows rows;
  std::size_t first;
  std::size_t count;
  const Codes* codes;  ///< Null unless they were asked for.
};

class RowTiles {
 public:
  /// Checks the rows. `other_bytes` is what the job needs on the card besides them.
  RowTiles(Card& card, const Job& job, std::size_t other_bytes);

  /// Whether rows are screened by their codes, and not measured directly.
  bool is_screened() const { return job_.points.cols() > kFewCols; }
  Magnitudes magnitudes() const { return magnitudes_; }
  /// The most rows in a tile.
  std::size_t tile_rows() const { return tile_rows_; }
  Frame frame();

  /// While a tile is visited, the next is on its way.
  void for_each(bool needs_codes, const std::function<void(const Tile&)>& visit);
  /// On the host.
  Matrix gather(std::span<const std::size_t> rows);

 private:
  void place(std::size_t other_bytes);
  Magnitudes find_magnitudes();

  Card& card_;
  const Job& job_;
  std::size_t row_bytes_;
  std::size_t tile_rows_;
  Magnitudes magnitudes_{};
  std::optional<Resident> resident_;
  std::optional<Rows> whole_;  ///< Unless they are streamed.
  Array<std::byte> buffers_;   ///< Two tiles, if they are.
  std::optional<CodeFrame> frame_;
  std::optional<Codes> codes_;
};

}  // namespace nucleate::cuda
