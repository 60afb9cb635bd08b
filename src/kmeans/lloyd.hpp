// Lloyd's iterations, with the stop rules of Vasilyev, Gruzdeva, Boyarkin and Ushakov,
// "NPU-accelerated k-means and k-medoids clustering algorithms" (2025), and scikit-learn's `tol`.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backend/session.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

class Lloyd {
 public:
  Lloyd(const Job& job, const KMeansOptions& options, Session& session, Workers& workers)
      : job_(job), options_(options), session_(session), workers_(workers) {}

  /// One run from `centers`, which took `passes`. Fills in all of the result but the sizes and the
  /// device.
  KMeansResult run(Matrix centers, std::size_t passes = 0);

 private:
  /// Moves `centers`, a copy of `previous`, to their means. Returns those that may have moved.
  std::vector<std::size_t> update(MatrixView previous, Matrix& centers);
  /// The squared move at or below which `tol` stops a run.
  double smallest_move();

  const Job& job_;
  const KMeansOptions& options_;
  Session& session_;
  Workers& workers_;
  std::optional<double> smallest_move_;
};

}  // namespace nucleate
