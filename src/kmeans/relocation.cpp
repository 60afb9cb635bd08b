#include "kmeans/relocation.hpp"

#include <cmath>
#include <limits>

namespace nucleate {
namespace {

/// Rounding the products can put the weighted mean of equal rows an ulp away from them. Relocating
/// such a row would never settle.
bool differs_beyond_rounding(MatrixView points, const FarRow& far, MatrixView centers) {
  for (std::size_t col = 0; col < points.cols(); ++col) {
    const double value = points(far.row, col);
    const double noise = 2 * std::numeric_limits<double>::epsilon() * std::abs(value);
    if (std::abs(value - centers(far.label, col)) > noise) return true;
  }
  return false;
}

}  // namespace

std::vector<Relocation> plan_relocations(const Job& job, Session& session, MatrixView centers) {
  const ClusterSums& sums = session.sums();
  std::vector<std::size_t> empty;
  for (std::size_t cluster = 0; cluster < sums.clusters(); ++cluster) {
    if (sums.is_empty(cluster)) empty.push_back(cluster);
  }
  std::vector<Relocation> relocations;
  if (empty.empty()) return relocations;
  for (const FarRow& far : session.farthest(centers, empty.size()).sorted()) {
    if (differs_beyond_rounding(job.points, far, centers)) {
      relocations.push_back(
          {far.row, static_cast<std::size_t>(far.label), empty[relocations.size()]});
    }
  }
  return relocations;
}

}  // namespace nucleate
