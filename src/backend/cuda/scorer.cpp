#include "backend/cuda/scorer.hpp"

#include <algorithm>

namespace nucleate::cuda {

std::size_t Scorer::most_targets(const Job& job) {
  const std::size_t candidates = job.purpose == Purpose::fit ? kMaxSeedBatch : 0;
  return round_up(std::max(job.n_clusters, candidates), kProductPadding);
}

std::size_t Scorer::least_bytes(const Job& job) {
  const std::size_t cols = job.points.cols();
  const std::size_t each = cols * sizeof(double) + Codes::bytes_per_row(cols) +
                           2 * kProductPadding * sizeof(std::int32_t);
  return (most_targets(job) + 4 * kProductPadding) * each;
}

std::size_t Scorer::spare_bytes(const Card& card, const Job& job) {
  if (job.points.cols() <= kFewCols) return 0;
  const std::size_t all = round_up(job.points.rows(), kProductPadding) *
                          (most_targets(job) * sizeof(std::int32_t) + job.points.cols());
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
  const std::size_t each = podiums_per_row(job.n_clusters);
  most_podiums_ = each * std::min(std::max(half / 4 / sizeof(Podium) / each, kProductPadding),
                                  tiles.tile_rows());
  most_gathered_ = std::max(std::min(half / 4 * 3 / Codes::bytes_per_row(cols_), tiles.tile_rows()),
                            kProductPadding);
}

Rows Scorer::set_centers(MatrixView centers) {
  Matrix widened;
  if (!tiles_.is_screened()) centers = widened = Matrix(ElementType::float64, centers);
  upload_rows(card_, center_values_.data(), centers);
  return rows_in_place({center_values_.data(), centers.type(), centers.rows(), cols_});
}

void Scorer::aim(Rows centers, Picks targets, std::size_t count) {
  target_count_ = count;
  if (tiles_.is_screened()) targets_.encode(card_, centers, targets, count, tiles_.frame());
}

std::size_t Scorer::podiums_per_row(std::size_t targets) const {
  return ceil_div(targets, card_.tuning().segment_size) * Podium::kPerSegment;
}

void Scorer::cut(const Tile& tile, Picks rows, std::size_t count, std::size_t step,
                 const Use& use) {
  for (std::size_t first = 0; first < count; first += step) {
    Piece piece{{rows.list, rows.first + first}, first, std::min(step, count - first)};
    if (tile.codes != nullptr) {
      piece.products = {nullptr, 0, tile.codes->infos(), targets_.infos(), tiles_.frame().unit};
    }
    use(piece);
  }
}

void Scorer::score(const Tile& tile, Picks rows, std::size_t count, const Use& use) {
  const std::size_t stride = round_up(target_count_, kProductPadding);
  std::size_t step = std::max<std::size_t>((std::size_t{1} << 32) / stride, 1 << 16);
  if (tile.codes != nullptr) step = most_products_ / stride / kProductPadding * kProductPadding;
  const bool gathers = tile.codes != nullptr && rows.list != nullptr;
  if (gathers) step = std::min(step, most_gathered_);
  if (gathers && !gathered_) gathered_.emplace(card_, most_gathered_, cols_);
  cut(tile, rows, count, step, [&](Piece piece) {
    if (gathers) gathered_->gather(card_, *tile.codes, piece.picks, piece.size);
    if (tile.codes != nullptr) {
      std::int32_t* values = products_.reserve(card_, most_products_);
      (gathers ? *gathered_ : *tile.codes)
          .multiply(card_, gathers ? 0 : piece.picks.first, piece.size, targets_, target_count_,
                    values);
      piece.products.values = values;
      piece.products.stride = stride;
    }
    use(piece);
    card_.pace(piece.size * stride * (tile.codes == nullptr ? cols_ : cols_ / 64 + 1));
  });
}

void Scorer::nominate(const Tile& tile, Picks rows, std::size_t count, bool fuses, const Use& use) {
  const std::size_t each = podiums_per_row(target_count_);
  const Shortlists lists{podiums_.reserve(card_, most_podiums_), each / Podium::kPerSegment,
                         card_.tuning().segment_size};
  const std::size_t depth = targets_.depth();
  const auto rank = [&](Piece piece) {
    const auto launch = [&]<class Arguments>(Arguments) {
      card_.queue().launch(Arguments{piece.picks, piece.size, target_count_, piece.products, lists,
                                     tile.codes->codes(), targets_.codes(), depth},
                           ceil_div(piece.size, Arguments::kRows) * lists.segments);
    };
    if (!fuses) {
      launch(Nominate<0>{});
    } else {
      depth <= 128 ? launch(Nominate<128>{}) : launch(Nominate<256>{});
      card_.pace(piece.size * target_count_ * (depth / 64 + 1));
    }
    piece.shortlists = lists;
    use(piece);
  };
  cut(tile, rows, count, most_podiums_ / each, [&](const Piece& piece) {
    fuses ? rank(piece) : score(tile, piece.picks, piece.size, rank);
  });
}

}  // namespace nucleate::cuda
