#include "kmeans/relocation.hpp"

#include "kmeans/rounding_noise.hpp"

namespace nucleate {

std::vector<Relocation> plan_relocations(const Job& job, Session& session, MatrixView centers) {
  const ClusterSums& sums = session.sums();
  std::vector<std::size_t> empty;
  for (std::size_t cluster = 0; cluster < sums.clusters(); ++cluster) {
    if (sums.is_empty(cluster)) empty.push_back(cluster);
  }
  std::vector<Relocation> relocations;
  if (empty.empty()) return relocations;
  for (const FarRow& far : session.farthest(centers, empty.size()).sorted()) {
    if (job.weights.data() == nullptr ||
        !within_rounding(job.points, far.row, centers, far.label)) {
      relocations.push_back(
          {far.row, static_cast<std::size_t>(far.label), empty[relocations.size()]});
    }
  }
  return relocations;
}

}  // namespace nucleate
