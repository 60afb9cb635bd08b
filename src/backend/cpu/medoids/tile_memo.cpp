#include "backend/cpu/medoids/tile_memo.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

constexpr std::size_t kTileSize = kKeptSide * kKeptSide;
static_assert(kKeptSide == RowScreen::kTileRows);

/// Of whole blocks. A shorter last one is not kept.
std::size_t tile_count(std::size_t rows) { return rows / kKeptSide * (rows / kKeptSide + 1) / 2; }

}  // namespace

std::size_t TileMemo::bytes(std::size_t rows) {
  return tile_count(rows) * (kTileSize * sizeof(std::uint16_t) + 1) + rows * sizeof(Index);
}

TileMemo::TileMemo(Indices rows, float typical, RowScreen& screen, MemoryBudget::Lease lease)
    : rows_(rows),
      least_(std::ldexp(1.F, std::clamp(std::ilogb(typical), -70, 100) - 20)),
      screen_(screen),
      lease_(std::move(lease)),
      positions_(rows.size()),
      states_(tile_count(rows.size())),
      tiles_(states_.size() * kTileSize) {
  for (Index at = 0; at < rows.size(); ++at) positions_[rows[at]] = at;
}

std::optional<std::size_t> TileMemo::find(Indices block) const {
  const std::size_t index = positions_[block.front()] / kKeptSide;
  if (!std::ranges::equal(block, block_of(rows_, index, kKeptSide))) return std::nullopt;
  return index;
}

Tile TileMemo::tile(std::size_t clients, std::size_t sites, BlockScreen& own, std::size_t worker) {
  const auto compute = [&] { return own.bound(block_of(rows_, clients, kKeptSide)); };
  const auto [low, high] = std::minmax(clients, sites);
  const std::size_t blocks = rows_.size() / kKeptSide;
  if (high >= blocks) return compute();

  // In the order of a first sweep, so that memory is touched a page after another.
  const std::size_t index = low * (2 * blocks - low - 1) / 2 + high;
  std::uint16_t* const kept = &tiles_[index * kTileSize];
  const State direction = clients < sites ? State::clients_are_lower : State::clients_are_higher;
  State state = State::empty;
  if (states_[index].compare_exchange_strong(state, State::claimed)) {
    const Tile computed = compute();
    screen_.kernels().narrow_tile(computed.bounds, least_, kept);
    states_[index] = direction;
    return computed;
  }
  if (state == State::claimed) return compute();
  float* const bounds = screen_.spare_bounds(worker);
  screen_.kernels().widen_tile(kept, least_, state != direction, bounds);
  return {.row_count = kKeptSide, .bounds = bounds, .stride = kKeptSide};
}

}  // namespace nucleate::cpu
