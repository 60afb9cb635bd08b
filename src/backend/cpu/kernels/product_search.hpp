// Assignment and seeding on `ProductLanes`.
#pragma once

#include "backend/cpu/kernels/ledger.hpp"
#include "backend/cpu/kernels/product_lanes.hpp"
#include "backend/cpu/kernels/seed_search.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

inline constexpr auto kInOrder = [](std::size_t i) { return i; };

/// Records the rows that the products decide, and leaves the others active.
template <class T>
void decide_by_products(const Scan<T>& scan, Ledger& ledger) {
  using Lanes = ProductLanes<T>;
  constexpr std::size_t kWidth = Lanes::kWidth;
  using V = Lanes::V;
  using Words = Widest<std::int32_t>;
  const Lanes lanes(scan);
  // A score's lowest bits hold its centre, so that three integer operations track the best two.
  const std::int32_t label_bits = (1 << (32 - __builtin_clz(scan.centers.count))) - 1;
  const std::size_t active = ledger.active_count();
  std::size_t undecided = 0;
  std::size_t first = 0;
  // Where the products leave most rows in doubt, the rest of the block goes without them.
  for (; first < active && undecided <= first / 2 + Lanes::kTileRows; first += Lanes::kTileRows) {
    const std::size_t count = min(Lanes::kTileRows, active - first);
    lanes.fill(count, [&](std::size_t i) { return ledger.active(first + i); });
    ledger.prefetch_active(scan, first + count, Lanes::kTileRows);
    Words best[] = {Words(splat<V>(kHuge)), Words(splat<V>(kHuge))};
    Words second[] = {best[0], best[0]};
    lanes.score(scan.centers.count, kInOrder,
                [&](std::size_t center, const V(&scores)[Lanes::kVectors]) {
                  NUCLEATE_UNROLL
                  for (std::size_t v = 0; v < Lanes::kVectors; ++v) {
                    const Words ranked =
                        (Words(scores[v]) & ~label_bits) | static_cast<std::int32_t>(center);
                    second[v] = min(second[v], max(best[v], ranked));
                    best[v] = min(best[v], ranked);
                  }
                });
    float margins[Lanes::kTileRows];
    std::int32_t labels[Lanes::kTileRows];
    unsigned decided = 0;
    NUCLEATE_UNROLL
    for (std::size_t v = 0; v < Lanes::kVectors; ++v) {
      const V high = lanes.ceiling(V(best[v] | label_bits), v);
      const V others = V(second[v] & ~label_bits) - scan.space.serial.tiny;
      store(margins + v * kWidth, root_down(others) - root_up(high));
      store(labels + v * kWidth, best[v] & label_bits);
      decided |= bits_below(high, others) << (v * kWidth);
    }
    decided &= lanes.usable_rows();
    for (std::size_t i = 0; i < count; ++i) {
      if ((decided >> i & 1U) != 0) {
        ledger.record(ledger.active(first + i), labels[i], margins[i]);
      } else {
        ledger.keep_active(first + i, undecided++);
      }
    }
  }
  for (; first < active; ++first) ledger.keep_active(first, undecided++);
  ledger.set_active_count(undecided);
}

template <class T>
Tally search_seeds_by_products(const Scan<T>& scan, const SeedState& state) {
  using Lanes = ProductLanes<T>;
  using V = Lanes::V;
  const SeedRows<T> rows(scan, state);
  std::size_t doubts = 0;
  constexpr std::size_t kTileRows = Lanes::kTileRows;
  for (std::size_t first = 0, count = 0; first < rows.count(); first += count) {
    // Tiles start at multiples of their size in the data's own numbering, so that they can be kept.
    const std::size_t row = state.tiles == nullptr ? 0 : state.first_row + first;
    count = min(kTileRows - row % kTileRows, rows.count() - first);
    const bool is_kept = state.tiles != nullptr && count == kTileRows;
    const Lanes lanes =
        is_kept ? Lanes(scan, state.tiles + row * (scan.space.cols + 1)) : Lanes(scan);
    if (!is_kept || state.has_tile[row / kTileRows] == 0) {
      lanes.fill(count, [&](std::size_t i) { return rows[first + i]; });
      if (is_kept) state.has_tile[row / kTileRows] = 1;
    }
    if (is_kept) {  // The rows themselves are read only for hits, which would each wait for them.
      prefetch(scan.rows.values + first * scan.rows.stride,
               kTileRows * scan.rows.stride * sizeof(T));
    }
    const unsigned unusable = ~lanes.usable_rows();
    float limits[kTileRows] = {};
    rows.ceilings(first, count, limits);
    const V limit[] = {load<V>(limits), load<V>(limits + Lanes::kWidth)};
    const auto present = static_cast<unsigned>((std::uint64_t{1} << count) - 1);

    // Listed first and measured later, which keeps branches out of the scoring.
    struct Hits {
      std::uint32_t center;
      unsigned rows;
    } hits[kMaxSeedBatch];
    std::size_t hit_count = 0;
    lanes.score(scan.centers.count, kInOrder,
                [&](std::size_t center, const V(&scores)[Lanes::kVectors]) {
                  const unsigned near = bits_at_most(scores[0], limit[0]) |
                                        bits_at_most(scores[1], limit[1]) << Lanes::kWidth;
                  const unsigned found = (near | unusable) & present;
                  hits[hit_count] = {static_cast<std::uint32_t>(center), found};
                  hit_count += found != 0 ? 1 : 0;
                });
    for (std::size_t hit = 0; hit < hit_count; ++hit) {
      for_each_bit(hits[hit].rows, [&](std::size_t i) {
        doubts += rows.offer(first + i, hits[hit].center) ? 0 : 1;
      });
    }
  }
  return {0, rows.count() * scan.centers.panel_count, doubts};
}

}  // namespace nucleate::cpu::NUCLEATE_SET
