#include "backend/cuda/scorer.hpp"

#include <algorithm>

namespace nucleate::cuda {

std::size_t Scorer::most_targets(const Job& job) {
  const std::size_t candidates = job.purpose == Purpose::fit ? kMaxSeedBatch : 0;
  return round_up(std::max(job.n_clusters, candidates), kProductPadding);
}

std::size_t Scorer::least_bytes(const Job& job) {
  const std::size_t cols = job.points.cols();
  const std::size_t each =
      cols * sizeof(double) + Codes::bytes_per_row(cols) + kProductPadding * sizeof(std::int32_t);
  return (most_targets(job) + 4 * kProductPadding) * each;
}

std::size_t Scorer::spare_bytes(const Card& card, const Job& job) {
  if (job.points.cols() <= kFewCols) return 0;
  const std::size_t all =
      job.points.rows() * (most_targets(job) * sizeof(std::int32_t) + job.points.cols());
  return std::min({2 * card.tuning().score_bytes, 2 * all, card.room(job.max_memory) / 8});
}

Scorer::Scorer(Card& card, const Job& job, RowTiles& tiles)
    : card_(card),
      tiles_(tiles),
      cols_(job.points.cols()),
      center_values_(card.array<std::byte>(most_targets(job) * cols_ * sizeof(double))) {
  if (!tiles.is_screened()) return;
  const std::size_t half = spare_bytes(card, job) / 2;
  targets_ = Codes(card, most_targets(job), cols_);
  most_products_ = std::max(half / sizeof(std::int32_t), kProductPadding * most_targets(job));
  products_ = card.array<std::int32_t>(most_products_);
  most_gathered_ =
      std::max(std::min(half / Codes::bytes_per_row(cols_), tiles.tile_rows()), kProductPadding);
  if (job.purpose == Purpose::fit) gathered_ = Codes(card, most_gathered_, cols_);
}

Rows Scorer::set_centers(MatrixView centers) {
  Matrix widened;
  if (!tiles_.is_screened()) centers = widened = Matrix(ElementType::float64, centers);
  upload_rows(card_, center_values_.data(), centers);
  return centers_ = rows_in_place({center_values_.data(), centers.type(), centers.rows(), cols_});
}

void Scorer::aim(Picks targets, std::size_t count) {
  target_count_ = count;
  if (tiles_.is_screened()) targets_.encode(card_, centers_, targets, count, tiles_.frame());
}

void Scorer::score(
    const Tile& tile, Picks rows, std::size_t count,
    const std::function<void(Picks, std::size_t, std::size_t, const Products&)>& use) {
  const std::size_t stride = round_up(target_count_, kProductPadding);
  std::size_t step = std::max<std::size_t>((std::size_t{1} << 32) / stride, 1 << 16);
  if (tile.codes != nullptr) step = most_products_ / stride / kProductPadding * kProductPadding;
  const bool gathers = tile.codes != nullptr && rows.list != nullptr;
  if (gathers) step = std::min(step, most_gathered_);
  for (std::size_t first = 0; first < count; first += step) {
    const Picks piece{rows.list, rows.first + first};
    const std::size_t size = std::min(step, count - first);
    Products products{};
    if (gathers) gathered_.gather(card_, *tile.codes, piece, size);
    if (tile.codes != nullptr) {
      products = (gathers ? gathered_ : *tile.codes)
                     .multiply(card_, gathers ? 0 : piece.first, size, targets_, target_count_,
                               tiles_.frame().unit, products_.data());
    }
    use(piece, first, size, products);
    card_.pace(size * stride * (tile.codes == nullptr ? cols_ : cols_ / 8));
  }
}

}  // namespace nucleate::cuda
