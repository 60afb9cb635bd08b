#include "backend/cuda/card_assigner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/reference_distance.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::cuda {

std::size_t CardAssigner::bytes(const Job& job, std::size_t record_size) {
  const std::size_t rows = job.points.rows();
  if (record_size == 0) return rows * sizeof(std::int32_t);
  return rows * (sizeof(std::int32_t) + (job.weights.data() == nullptr ? 2 : 3) * sizeof(double)) +
         job.n_clusters * (2 * record_size + 3) * sizeof(double);
}

CardAssigner::CardAssigner(Card& card, const Job& job, RowTiles& tiles, Scorer& scorer,
                           const SumFormat* format)
    : card_(card),
      job_(job),
      tiles_(tiles),
      scorer_(scorer),
      labels_(card.array<std::int32_t>(job.points.rows())) {
  const std::size_t rows = job.points.rows();
  const std::size_t k = job.n_clusters;
  card.queue().fill(labels_.data(), 0xff, rows * sizeof(std::int32_t));  // -1
  if (format == nullptr) return;

  sums_.emplace(*format, k);
  layout_ = format->layout();
  std::vector<double> splitters(layout_.values.splitters,
                                layout_.values.splitters + layout_.values.limbs - 1);
  splitters.insert(splitters.end(), layout_.weights.splitters,
                   layout_.weights.splitters + layout_.weights.limbs - 1);
  splitters_ = card.copy_of<double>(splitters);
  layout_.values.splitters = splitters_.from(0);
  layout_.weights.splitters = splitters_.from(layout_.values.limbs - 1);
  if (job.weights.data() != nullptr) weights_ = card.copy_of<double>({job.weights.data(), rows});
  upper_ = card.array<double>(rows);
  lower_ = card.array<double>(rows);
  drift_ = card.array<double>(k);
  moved_ = card.array<std::uint32_t>(k);
  sum_changes_ = card.zeros<double>(k * format->record_size());
  packed_changes_ = card.array<double>(k * (1 + format->record_size()));
  is_changed_ = card.zeros<std::uint32_t>(k);
  active_ = card.array<std::uint32_t>(tiles.tile_rows());
  rescans_ = card.array<std::uint32_t>(tiles.tile_rows());
  counter_ = card.zeros<Counter>(1);
}

void CardAssigner::assign(MatrixView centers) {
  const bool is_first = last_centers_.rows() == 0;
  const Moves moves = is_first ? Moves{} : follow(centers);
  if (!is_first && moves.count == 0) return;
  if (is_first && sums_) last_centers_ = Matrix(centers.type(), centers);
  centers_ = scorer_.set_centers(centers);
  has_changes_ = true;
  tiles_.for_each(/*needs_codes=*/true, [&](const Tile& tile) {
    if (is_first) return label(tile, {}, tile.count, std::nullopt);
    card_.queue().launch(Triage{state_from(tile.first),
                                drift_.data(),
                                moves.largest,
                                {active_.data(), counter_.data()}},
                         tile.count);
    const std::size_t active = card_.take(counter_.data());
    // Rows whose own centre moved often need the others after all.
    if (!tiles_.is_screened() || 2 * moves.count > job_.n_clusters) {
      return label(tile, {active_.data()}, active, std::nullopt);
    }
    label(tile, {active_.data()}, active, moves.count);
    label(tile, {rescans_.data()}, card_.take(counter_.data()), std::nullopt);
  });
}

CardAssigner::Moves CardAssigner::follow(MatrixView centers) {
  const std::size_t cols = centers.cols();
  std::vector<double> drift(centers.rows());
  card_.workers().for_ranges({centers.rows(), cols + 10}, [&](Range range) {
    with_element_type(centers.type(), [&]<class T>(T) {
      for (std::size_t c = range.begin; c < range.end; ++c) {
        const T* now = row_of<T>(centers, c);
        T* last = mutable_row_of<T>(last_centers_, c);
        if (std::equal(now, now + cols, last)) continue;
        drift[c] = std::sqrt(reference_distance(now, last, cols)) * (1 + 0x1p-30) + 1e-150;
        std::copy_n(now, cols, last);
      }
    });
  });
  std::vector<std::uint32_t> moved;
  for (std::uint32_t c = 0; c < drift.size(); ++c) {
    if (drift[c] > 0) moved.push_back(c);
  }
  card_.copy(drift_.data(), drift.data(), drift.size());
  card_.copy(moved_.data(), moved.data(), moved.size());
  return {moved.size(), std::ranges::max(drift)};
}

Labelling CardAssigner::state_from(std::size_t row) const {
  return {labels_.from(row), upper_.from(row),    lower_.from(row),  weights_.from(row),
          layout_,           sum_changes_.data(), is_changed_.data()};
}

void CardAssigner::label(const Tile& tile, Picks rows, std::size_t count,
                         std::optional<std::size_t> moved) {
  if (count == 0) return;
  const Picks targets{moved ? moved_.data() : nullptr};
  const std::size_t target_count = moved.value_or(job_.n_clusters);
  const Labelling state = state_from(tile.first);
  scorer_.aim(targets, target_count);
  scorer_.score(
      tile, rows, count, [&](Picks picks, std::size_t, std::size_t size, const Products& products) {
        if (tiles_.is_screened()) {
          card_.queue().launch(Settle{tile.rows,
                                      picks,
                                      centers_,
                                      targets,
                                      target_count,
                                      products,
                                      state,
                                      drift_.data(),
                                      {rescans_.data(), counter_.data()}},
                               size);
        } else {
          const auto* centers = static_cast<const double*>(centers_.values);
          card_.queue().launch(Direct{tile.rows, picks, centers, target_count, state, {}}, size);
        }
      });
}

ClusterSums& CardAssigner::sums() {
  if (!std::exchange(has_changes_, false)) return *sums_;
  const std::size_t size = sums_->format().record_size();
  card_.queue().launch(TakeSums{sum_changes_.data(), is_changed_.data(), size,
                                packed_changes_.data(), counter_.data()},
                       job_.n_clusters);
  const auto absorb = [&](std::size_t, std::size_t count, const void* packed) {
    card_.workers().for_ranges({count, size}, [&](Range range) {
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const double* changes = static_cast<const double*>(packed) + i * (1 + size);
        double* record = sums_->edit(static_cast<std::size_t>(*changes++));
        std::transform(record, record + size, changes, record, std::plus{});
      }
    });
  };
  card_.download(packed_changes_.data(), card_.take(counter_.data()), (1 + size) * sizeof(double),
                 absorb);
  return *sums_;
}

}  // namespace nucleate::cuda
