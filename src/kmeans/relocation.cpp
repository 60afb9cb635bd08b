#include "kmeans/relocation.hpp"

#include <algorithm>

#include "kmeans/rounding_noise.hpp"

namespace nucleate {

Relocations plan_relocations(const Job& job, Session& session, MatrixView centers) {
  const ClusterSums& sums = session.sums();
  std::vector<std::size_t> empty;
  for (std::size_t cluster = 0; cluster < sums.clusters(); ++cluster) {
    if (sums.is_empty(cluster)) empty.push_back(cluster);
  }
  if (empty.empty()) return {};
  const std::vector<FarRow> far = session.farthest(centers, empty.size()).sorted();
  std::vector<std::size_t> rows(far.size());
  std::ranges::transform(far, rows.begin(), &FarRow::row);
  Relocations relocations{session.rows(rows)};
  std::vector<double> weights(rows.size());
  const auto is_own = [&](std::size_t i) { return job.peers.owns(rows[i]); };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_own(i)) weights[i] = job.weights[rows[i] - job.peers.first_row()];
  }
  job.peers.complete(weights.data(), weights.size(), sizeof(double), is_own);
  for (std::size_t i = 0; i < far.size(); ++i) {
    const auto from = static_cast<std::size_t>(far[i].label);
    if (!job.weights.are_given() || !within_rounding(relocations.rows, i, centers, from)) {
      relocations.moves.push_back({i, weights[i], from, empty[relocations.moves.size()]});
    }
  }
  return relocations;
}

}  // namespace nucleate
