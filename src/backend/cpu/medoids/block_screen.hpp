#pragma once

#include <algorithm>
#include <array>

#include "backend/cpu/medoids/row_screen.hpp"

namespace nucleate::cpu {

/// One worker's tiles for one block of sites: by the quick screen, and again by the fine one where
/// that is too coarse. Each packs the sites when it is first needed.
class BlockScreen {
 public:
  BlockScreen(RowScreen& quick, RowScreen& fine, Indices sites, std::size_t worker)
      : quick_(quick), fine_(fine), sites_(sites), worker_(worker) {}

  const PackedSites& packed() {
    if (quick_sites_ == nullptr) quick_sites_ = &quick_.pack(sites_, worker_);
    return *quick_sites_;
  }

  Tile bound(Indices clients) {
    const Tile tile = quick_.bound(clients, packed(), worker_);
    std::array<std::uint8_t, RowScreen::kTileRows> rows;
    const std::size_t count = quick_.find_coarse_rows(tile, sites_.size(), rows.data());
    if (count == 0) return tile;
    std::array<Index, RowScreen::kTileRows> coarse;
    for (std::size_t i = 0; i < count; ++i) coarse[i] = clients[rows[i]];
    if (fine_sites_ == nullptr) fine_sites_ = &fine_.pack(sites_, worker_);
    const Tile finer = fine_.bound({coarse.data(), count}, *fine_sites_, worker_);
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(finer.bounds + i * finer.stride, sites_.size(),
                  tile.bounds + rows[i] * tile.stride);
    }
    return tile;
  }

 private:
  RowScreen& quick_;
  RowScreen& fine_;
  Indices sites_;
  std::size_t worker_;
  const PackedSites* quick_sites_ = nullptr;
  const PackedSites* fine_sites_ = nullptr;
};

}  // namespace nucleate::cpu
