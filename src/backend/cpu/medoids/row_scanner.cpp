#include "backend/cpu/medoids/row_scanner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

void pass_tile(const Tile& tile, std::size_t width, const Index* clients, const float* limits,
               LineReader& reader) {
  std::array<const void*, RowScreen::kTileRows> rows;
  for (std::size_t i = 0; i < tile.row_count; ++i) rows[i] = tile.bounds + i * tile.stride;
  reader.read_clients({.values = rows.data(),
                       .count = tile.row_count,
                       .length = width,
                       .clients = clients,
                       .limits = limits});
}

}  // namespace

float RowScanner::limit_for(double radius) const {
  // These costs are multiples of 1 / cols. Halfway above the last one below the radius, ties stay
  // out.
  if (source_.metric() == Metric::hamming && radius > 0 && radius <= 1) {
    const auto cols = static_cast<double>(source_.client_rows().cols());
    double mismatches = std::floor(radius * cols) + 1;
    while (mismatches / cols >= radius) --mismatches;
    radius = std::min(radius, (mismatches + 0.5) / cols);
  }
  return limit_of(radius, unit());
}

void RowScanner::aim(Indices clients, const float* limits) {
  screen_.prepare();
  anchors_.aim(clients, limits);
  memo_limits_.clear();
  if (!memo_ || clients.size() != source_.clients()) return;
  for (const Index row : memo_->rows()) memo_limits_.push_back(limits[row]);
}

void RowScanner::scan(Indices block, Share share, std::size_t worker, LineReader& reader) {
  const auto kept = memo_limits_.empty() || share.count > 1 ? std::nullopt : memo_->find(block);
  BlockScreen own(screen_, fine_screen_, block, worker);
  if (kept) {
    for (std::size_t first = 0; first < memo_limits_.size(); first += kKeptSide) {
      pass_tile(memo_->tile(first / kKeptSide, *kept, own, worker), block.size(),
                &memo_->rows()[first], &memo_limits_[first], reader);
    }
    return;
  }

  anchors_.for_clients_near(own.packed(), share, worker, [&](Indices clients, const float* limits) {
    pass_tile(own.bound(clients), block.size(), clients.data(), limits, reader);
  });
}

double RowScanner::share_not_pruned(Indices sites, std::size_t width) {
  const std::size_t blocks = ceil_div(sites.size(), width);
  const std::size_t probes = std::min<std::size_t>(blocks, 4);
  std::size_t left = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    const PackedSites& block = screen_.pack(block_of(sites, probe * blocks / probes, width), 0);
    anchors_.for_clients_near(block, {}, 0,
                              [&](Indices clients, const float*) { left += clients.size(); });
  }
  return static_cast<double>(left) / static_cast<double>(probes * source_.clients());
}

double RowScanner::expect_sweeps(Indices sites, std::size_t width, double times) {
  memo_.reset();
  memo_limits_.clear();
  if (sites.empty()) return 1;
  const double share = share_not_pruned(sites, width);
  const auto sixteenths = static_cast<double>(screen_.sixteenths_of_a_cycle());
  constexpr double kSixteenthsToRecall = 9;
  const std::size_t bytes = TileMemo::bytes(sites.size());
  if (!source_.is_square() || sites.size() != source_.clients() || width != kKeptSide ||
      times * share * sixteenths < 0.5 * sixteenths + (times + 1) * kSixteenthsToRecall ||
      bytes > budget_.spare() / 4 * 3) {
    return share;
  }
  memo_.emplace(sites, anchors_.typical_limit(), screen_, budget_.take(bytes));
  return kSixteenthsToRecall / sixteenths;
}

}  // namespace nucleate::cpu
