// Pruning by the triangle inequality. A client within r of a site j, and at distance a from its
// anchor, puts j within r + a of that anchor. So sites far from an anchor skip all its clients.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/cpu/medoids/row_screen.hpp"

namespace nucleate::cpu {

class Anchors {
 public:
  Anchors(const RowSource& source, RowScreen& screen);

  /// Takes every client's nearest among `sites` as its anchor, if the metric allows pruning.
  void set(Indices sites, const Nearest& nearest);
  /// Sorts rows by their anchors.
  void arrange(std::span<Index> rows) const;

  /// As in `PairScanner`.
  void aim(Indices clients, const float* limits);
  /// The median among the clients aimed at, or 1.
  float typical_limit() const;

  using Visit = std::function<void(Indices clients, const float* limits)>;
  /// Visits, a tile's worth at a time, the clients that the block may be near enough to.
  void for_clients_near(const PackedSites& block, Share share, std::size_t worker,
                        const Visit& visit);

 private:
  /// A bound or a limit as a distance that obeys the inequality.
  float length(float value) const;

  RowScreen& screen_;
  bool is_possible_;
  bool takes_roots_;
  std::vector<Index> anchors_;
  std::vector<Index> anchor_of_;
  std::vector<float> lengths_;  ///< From each client to its anchor, rounded up.

  // Of the clients aimed at, which are grouped by anchor if there are `starts_`.
  std::vector<Index> clients_;
  std::vector<float> limits_;
  std::vector<float> reaches_;
  std::vector<std::size_t> starts_;
  std::vector<float> farthest_reaches_;
};

}  // namespace nucleate::cpu
