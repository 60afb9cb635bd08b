#include "backend/cuda/card_assigner.hpp"

#include <algorithm>
#include <utility>

namespace nucleate::cuda {

std::size_t CardAssigner::bytes(const Job& job, std::size_t record_size) {
  const std::size_t rows = job.points.rows();
  if (record_size == 0) return rows * sizeof(std::int32_t);
  return rows * (sizeof(std::int32_t) + (job.weights.data() == nullptr ? 2 : 3) * sizeof(double)) +
         CardCenters::bytes(job, record_size);
}

CardAssigner::CardAssigner(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer,
                           const SumFormat* format)
    : card_(card),
      job_(job),
      tiles_(tiles),
      scorer_(scorer),
      labels_(card.array<std::int32_t>(job.points.rows())),
      pending_{card.array<std::uint32_t>(tiles.tile_rows()),
               card.array<std::uint32_t>(tiles.tile_rows())},
      contested_(card.array<std::uint32_t>(tiles.tile_rows())),
      counters_(card.zeros<Counter>(2)) {
  const std::size_t rows = job.points.rows();
  card.queue().fill(labels_.data(), 0xff, rows * sizeof(std::int32_t));  // -1
  if (format == nullptr) return;
  centers_.emplace(card, job, *format);
  if (job.weights.data() != nullptr) weights_ = card.copy_of<double>({job.weights.data(), rows});
  upper_ = card.array<double>(rows);
  lower_ = card.array<double>(rows);
}

void CardAssigner::assign(MatrixView centers) {
  if (centers_) {
    const auto moves = centers_->propose(centers);
    centers_->accept();
    if (!std::exchange(is_first_, false)) return follow(moves);
  }
  const Rows on_card = centers_ ? centers_->rows() : scorer_.set_centers(centers);
  tiles_.for_each(/*needs_codes=*/true,
                  [&](const Tile& tile) { label_by_all(tile, {{}, tile.count}, on_card); });
}

void CardAssigner::run_ahead(Matrix& centers, Matrix& previous, const GoesOn& goes_on) {
  auto moves = centers_->propose_means();
  if (!goes_on(moves)) return;
  do {
    centers_->accept();
    follow(moves);
    moves = centers_->propose_means();
  } while (goes_on(moves));
  centers_->read(centers, previous);
}

void CardAssigner::follow(std::span<const CenterMove> moves) {
  const std::size_t moved = std::ranges::count(moves, false, &CenterMove::stays);
  if (moved == 0) return;
  const double largest = drift_of(std::ranges::max(moves, {}, &CenterMove::squares).squares);
  const Rows centers = centers_->rows();
  tiles_.for_each(/*needs_codes=*/true, [&](const Tile& tile) {
    const Collector active{pending_[0].data(), counters_.data()};
    card_.queue().launch(Triage{state_from(tile.first), centers_->drift(), largest, active},
                         tile.count);
    Pending rows{{active.list}, card_.take(active.count)};
    // Rows whose own centre moved often need the others after all.
    if (tiles_.is_screened() && 2 * moved <= job_.n_clusters) {
      rows = screen(tile, rows, centers, {centers_->moved()}, moved, scorer_.can_fuse());
    }
    label_by_all(tile, rows, centers);
  });
}

Labelling CardAssigner::state_from(std::size_t row) {
  Labelling state{labels_.from(row), upper_.from(row), lower_.from(row), weights_.from(row)};
  if (centers_) centers_->open_sums(state);
  return state;
}

void CardAssigner::label_by_all(const Tile& tile, Pending rows, Rows centers) {
  const std::size_t k = job_.n_clusters;
  if (tiles_.is_screened()) {
    if (scorer_.can_fuse()) rows = screen(tile, rows, centers, {}, k, /*fuses=*/true);
    screen(tile, rows, centers, {}, k, /*fuses=*/false);
    return;
  }
  const auto* values = static_cast<const double*>(centers.values);
  scorer_.aim(centers, {}, k);
  scorer_.score(tile, rows.picks, rows.count, [&](const Scorer::Piece& piece) {
    card_.queue().launch(Direct{tile.rows, piece.picks, values, k, state_from(tile.first), {}},
                         piece.size);
  });
}

CardAssigner::Pending CardAssigner::screen(const Tile& tile, Pending rows, Rows centers,
                                           Picks targets, std::size_t count, bool fuses) {
  if (rows.count == 0) return rows;
  const Collector rescans{pending_[rows.picks.list == pending_[0].data() ? 1 : 0].data(),
                          counters_.data()};
  const Collector contested{contested_.data(), counters_.from(1)};
  scorer_.aim(centers, targets, count);
  scorer_.nominate(tile, rows.picks, rows.count, fuses, [&](const Scorer::Piece& piece) {
    const Ballot ballot{.rows = tile.rows,
                        .picks = piece.picks,
                        .centers = centers,
                        .targets = targets,
                        .target_count = count,
                        .products = piece.products,
                        .shortlists = piece.shortlists,
                        .state = state_from(tile.first),
                        .drift = centers_ ? centers_->drift() : nullptr,
                        .contested = contested,
                        .rescans = rescans};
    card_.queue().fill(contested.count, 0, sizeof(Counter));
    card_.queue().launch(Decide{ballot}, piece.size);
    card_.queue().launch(Settle{ballot}, piece.size);
  });
  const bool may_leave_doubt = fuses || targets.list != nullptr;
  return {{rescans.list}, may_leave_doubt ? card_.take(rescans.count) : 0};
}

}  // namespace nucleate::cuda
