// The way into a fit that ranks may share.
#pragma once

#include <optional>
#include <string>

#include "core/peers.hpp"
#include "nucleate/execution.hpp"
#include "nucleate/rows.hpp"

namespace nucleate {

/// One rank's rows, in the type and width that all agree on.
class Share {
 public:
  /// Rejects ranks whose columns or `settings` differ.
  Share(MatrixView points, const std::string& settings, Peers peers);

  MatrixView points() const { return points_; }
  const Peers& peers() const { return peers_; }

 private:
  MatrixView points_;
  Peers peers_;
  std::optional<JoinedRows> widened_;
  std::optional<SparseRows> no_entries_;
};

/// Ranks on one host divide its cores, and take its GPUs or NPUs in turn.
Execution share_host(Execution execution, MatrixView points, const Peers& peers);

/// Calls `fit(points, options, peers)`, with rank 0's seed. `settings_of` gives all else
/// that decides the result.
template <class Options, class Fit>
auto across_ranks(MatrixView points, const Options& options,
                  std::string (*settings_of)(const Options&), const Fit& fit) {
  if (options.communicator == nullptr) return fit(points, options, Peers());
  decltype(fit(points, options, Peers())) result;
  Peers::together(options.communicator, [&](Peers peers) {
    Options own = options;
    own.seed = peers.one_each(options.seed).front();
    own.execution = share_host(options.execution, points, peers);
    const Share share(points, settings_of(own), peers);
    result = fit(share.points(), own, share.peers());
  });
  return result;
}

}  // namespace nucleate
