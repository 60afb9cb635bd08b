#include "backend/cpu/medoids/anchors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace nucleate::cpu {
namespace {

constexpr std::size_t kTileRows = RowScreen::kTileRows;

}  // namespace

Anchors::Anchors(const RowSource& source, RowScreen& screen)
    : screen_(screen),
      // Blanks break the inequality for Gower's distance.
      is_possible_(source.is_square() && source.metric() != Metric::gower),
      takes_roots_(source.metric() == Metric::sqeuclidean || source.metric() == Metric::cosine) {}

float Anchors::length(float value) const { return takes_roots_ ? std::sqrt(value) : value; }

void Anchors::set(Indices sites, const Nearest& nearest) {
  if (!is_possible_) return;
  anchors_.assign(sites.begin(), sites.end());
  anchor_of_.resize(nearest.slots.size() / nearest.depth);
  lengths_.resize(anchor_of_.size());
  for (std::size_t client = 0; client < anchor_of_.size(); ++client) {
    anchor_of_[client] = nearest.slots[client * nearest.depth];
    lengths_[client] = length(limit_of(nearest.costs[client * nearest.depth], screen_.unit()));
  }
}

void Anchors::arrange(std::span<Index> rows) const {
  if (!anchors_.empty()) std::ranges::stable_sort(rows, {}, [&](Index i) { return anchor_of_[i]; });
}

void Anchors::aim(Indices clients, const float* limits) {
  // With few clients to an anchor, measuring the anchors costs more than it spares.
  const bool prunes = anchors_.size() > 2 && clients.size() >= 3 * anchors_.size();
  const auto group_of = [&](Index client) { return prunes ? anchor_of_[client] : 0; };
  starts_.assign((prunes ? anchors_.size() : 1) + 2, 0);
  for (const Index client : clients) starts_[group_of(client) + 2] += limits[client] > 0 ? 1 : 0;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  clients_.resize(starts_.back());
  limits_.resize(starts_.back());
  reaches_.resize(starts_.back());
  farthest_reaches_.assign(anchors_.size(), 0);
  for (const Index client : clients) {
    if (!(limits[client] > 0)) continue;
    const std::size_t at = starts_[group_of(client) + 1]++;
    clients_[at] = client;
    limits_[at] = limits[client];
    if (!prunes) continue;
    reaches_[at] = (lengths_[client] + length(limits[client])) * kUp;
    float& farthest = farthest_reaches_[anchor_of_[client]];
    farthest = std::max(farthest, reaches_[at]);
  }
  if (!prunes) starts_.clear();
}

float Anchors::typical_limit() const {
  if (limits_.empty()) return 1;
  std::vector<float> limits = limits_;
  const auto middle = limits.begin() + std::ssize(limits) / 2;
  std::ranges::nth_element(limits, middle);
  return *middle;
}

void Anchors::for_clients_near(const PackedSites& block, Share share, std::size_t worker,
                               const Visit& visit) {
  const std::size_t begin = share.begin(clients_.size());
  const std::size_t end = share.end(clients_.size());
  if (starts_.empty()) {
    for (std::size_t at = begin; at < end; at += kTileRows) {
      visit({&clients_[at], std::min(kTileRows, end - at)}, &limits_[at]);
    }
    return;
  }
  std::array<Index, kTileRows> clients{};
  std::array<float, kTileRows> limits{};
  std::array<float, kTileRows> gaps{};
  std::size_t count = 0;
  const std::size_t from = std::ranges::upper_bound(starts_, begin) - starts_.begin() - 1;
  const std::size_t until = std::ranges::lower_bound(starts_, end) - starts_.begin();
  for (std::size_t first = from; first < until; first += kTileRows) {
    const Indices anchors(&anchors_[first], std::min(kTileRows, until - first));
    const Tile tile = screen_.bound(anchors, block, worker);
    for (std::size_t i = 0; i < anchors.size(); ++i) {
      float* const row = tile.bounds + i * tile.stride;
      std::fill(row + block.count, row + tile.stride, std::numeric_limits<float>::infinity());
      gaps[i] = length(row[screen_.kernels().place_of_least(row, block.count)]);
    }
    for (std::size_t i = 0, group = first; i < anchors.size(); ++i, ++group) {
      if (gaps[i] > farthest_reaches_[group]) continue;
      const std::size_t last = std::min(end, starts_[group + 1]);
      for (std::size_t at = std::max(begin, starts_[group]); at < last; ++at) {
        clients[count] = clients_[at];
        limits[count] = limits_[at];
        count += gaps[i] <= reaches_[at] ? 1 : 0;
        if (count == kTileRows) visit({clients.data(), std::exchange(count, 0)}, limits.data());
      }
    }
  }
  if (count > 0) visit({clients.data(), count}, limits.data());
}

}  // namespace nucleate::cpu
