// The sums of distances within clusters, by gather, product, root and row sums.

#include <algorithm>
#include <cmath>

#include "backend/ascend/npu_rows.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::ascend {

bool NpuRows::sum_distances(std::span<const CostGroup> groups, const Weights& weights) {
  if (!is_resident_ || std::isinf(std::ranges::max(norms_))) return false;
  std::vector<float> scale(room_.width, -2);
  std::vector<float> shift(room_.width);
  scale[rows_.cols()] = static_cast<float>(-2 * error_);
  scale[rows_.cols() + 1] = 0;
  shift[rows_.cols() + 1] = static_cast<float>(1 - error_);
  const double heaviest = weights.magnitudes().largest;

  // Tiles gather in lists, which go up together when they are full.
  std::vector<std::int32_t> list;
  std::vector<float> biases;
  std::vector<float> shares;
  std::vector<SumTile> tiles;
  std::vector<double*> outputs;
  const auto append = [&](Indices rows) {
    const std::size_t first = list.size();
    for (std::size_t i = 0; i < round_up(rows.size(), kPadding); ++i) {
      const Index row = rows[std::min(i, rows.size() - 1)];
      list.push_back(static_cast<std::int32_t>(row));
      biases.push_back(static_cast<float>(norms_[row] * norms_[row] * (1 - error_) - kTiny));
      const double share = weights[row] / heaviest;
      shares.push_back(share < 1e-20 ? 0 : static_cast<float>(share));
    }
    return first;
  };
  const auto flush = [&] {
    std::vector<float> sums(list.size());
    engine_->sum({list, biases.data(), shares.data(), scale.data(), shift.data()}, tiles,
                 sums.data());
    for (std::size_t t = 0; t < tiles.size(); ++t) {
      // The vector unit's roots are not promised to be rounded correctly.
      const double rounding = 0x1p-12 + static_cast<double>(tiles[t].clients) * 0x1p-23;
      for (std::size_t i = 0; i < tiles[t].sites; ++i) {
        outputs[t][i] += std::max(sums[tiles[t].first_site + i] * (1 - rounding) - kTiny, 0.0) /
                         frame_.unit * heaviest;
      }
    }
    list = {};
    biases = shares = {};
    tiles = {};
    outputs = {};
    workers_.poll();
  };
  const std::size_t side = room_.targets;
  for (const CostGroup& group : groups) {
    std::fill_n(group.sums, group.sites.size(), 0.0);
    const std::size_t across = ceil_div(group.clients.size(), side);
    for (std::size_t tile = 0; tile < across * ceil_div(group.sites.size(), side); ++tile) {
      const Indices clients = block_of(group.clients, tile % across, side);
      const Indices sites = block_of(group.sites, tile / across, side);
      if (list.size() + round_up(clients.size(), kPadding) + round_up(sites.size(), kPadding) >
          room_.call_rows)
        flush();
      tiles.push_back({append(clients), clients.size(), append(sites), sites.size()});
      outputs.push_back(group.sums + tile / across * side);
    }
  }
  flush();
  return true;
}

}  // namespace nucleate::ascend
