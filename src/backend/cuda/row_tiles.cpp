#include "backend/cuda/row_tiles.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "backend/gpu_memory.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate::cuda {

RowTiles::RowTiles(Card& card, const Job& job, std::size_t other_bytes)
    : card_(card), job_(job), row_bytes_(row_bytes_of(job.points)), tile_rows_(job.points.rows()) {
  check_fits_kernels(job.points.rows(), job.points.cols());
  place(other_bytes + job.held_bytes);
  magnitudes_ = whole_ ? find_magnitudes() : magnitudes_of(job.points, card.workers());
  // Naming the bad value's place takes the rows on the host.
  if (magnitudes_.largest > kMaxValue)
    check_not_too_large(OnHost(job.points), magnitudes_, kPointsName);
  if (job.purpose == Purpose::fit && !job.is_derived)
    check_values(job.points, magnitudes_, kPointsName);
}

void RowTiles::place(std::size_t other_bytes) {
  const MatrixView points = job_.points;
  // Three lists of rows, or else one with a mass and a distance; and codes.
  const std::size_t working = 24 + (is_screened() ? Codes::bytes_per_row(points.cols()) : 0);
  const bool is_there = points.gpu() || Resident::exists(card_, points);
  const std::size_t whole = other_bytes + points.rows() * (working + (is_there ? 0 : row_bytes_));
  const std::size_t room = card_.room(job_.max_memory);
  if (points.gpu()) {
    card_.check_room(job_.max_memory, whole);
    whole_ = rows_in_place(points);
  } else if (whole <= room && !card_.always_streams()) {
    whole_ = resident_.emplace(card_, points).rows();
  } else {
    const std::size_t each = working + 2 * row_bytes_;
    const std::size_t fewest = std::min<std::size_t>(points.rows(), 64);
    card_.check_room(job_.max_memory, std::min(whole, other_bytes + fewest * each));
    const std::size_t fitting = std::max((room - std::min(room, other_bytes)) / each, fewest);
    tile_rows_ = std::min({points.rows(), card_.chunk_rows(row_bytes_), fitting});
    buffers_ = card_.array<std::byte>(2 * tile_rows_ * row_bytes_);
  }
}

Magnitudes RowTiles::find_magnitudes() {
  constexpr auto kInfinity = std::bit_cast<Counter>(kNoMagnitudes.smallest);
  std::array<Counter, 2> bits{kInfinity, 0};
  const Array<Counter> found = card_.copy_of<Counter>(bits);
  card_.queue().launch(FindMagnitudes{*whole_, tile_rows_, found.from(0), found.from(1)},
                       ceil_div(tile_rows_ * whole_->cols, FindMagnitudes::kRun));
  card_.copy(bits.data(), found.data(), bits.size());
  return {std::bit_cast<double>(bits[0]), std::bit_cast<double>(std::min(bits[1], kInfinity))};
}

Frame RowTiles::frame() {
  if (!frame_) {
    const Matrix sample = gather(frame_sample(job_.points.rows()));
    frame_.emplace(card_,
                   frame_about(sample, magnitudes_.largest, sample.type() == ElementType::float32));
  }
  return frame_->frame();
}

void RowTiles::for_each(bool needs_codes, const std::function<void(const Tile&)>& visit) {
  const MatrixView points = job_.points;
  needs_codes = needs_codes && is_screened();
  const bool encodes = needs_codes && !(whole_ && codes_);
  if (needs_codes && !codes_) codes_.emplace(card_, tile_rows_, points.cols());
  const auto take = [&](Rows rows, std::size_t first, std::size_t count) {
    if (encodes) codes_->encode(card_, rows, {}, count, frame());
    visit({rows, first, count, needs_codes ? &*codes_ : nullptr});
  };
  if (whole_) return take(*whole_, 0, tile_rows_);

  const std::size_t tiles = ceil_div(points.rows(), tile_rows_);
  const auto buffer = [&](std::size_t tile) {
    return buffers_.from(tile % 2 * tile_rows_ * row_bytes_);
  };
  const auto size = [&](std::size_t tile) {
    return std::min(tile_rows_, points.rows() - tile * tile_rows_);
  };
  const auto send = [&](std::size_t tile) {
    card_.queue().finish();  // With the tile that had this buffer.
    card_.send(tile % 2, buffer(tile), size(tile), row_bytes_,
               [&](std::size_t row) { return fetch_row(points, tile * tile_rows_ + row); });
  };
  send(0);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    // Either way, this tile has then arrived.
    tile + 1 < tiles ? send(tile + 1) : card_.queue().finish_aside();
    take(rows_in_place({buffer(tile), points.type(), size(tile), points.cols()}), tile * tile_rows_,
         size(tile));
  }
}

Matrix RowTiles::gather(std::span<const std::size_t> rows) {
  const MatrixView points = job_.points;
  if (!points.gpu()) return gather_rows(points, rows);
  Matrix gathered(points.type(), rows.size(), points.cols());
  const Array<std::uint32_t> list =
      card_.copy_of<std::uint32_t>(std::vector<std::uint32_t>(rows.begin(), rows.end()));
  const Array<std::byte> packed = card_.array<std::byte>(rows.size() * row_bytes_);
  card_.queue().launch(gather_of(points, {list.data()}, packed.data()), rows.size());
  card_.copy(static_cast<std::byte*>(gathered.data()), packed.data(), rows.size() * row_bytes_);
  return gathered;
}

}  // namespace nucleate::cuda
