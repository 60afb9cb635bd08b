// Lloyd's iterations, with the stop rules of Vasilyev, Gruzdeva, Boyarkin and Ushakov,
// "NPU-accelerated k-means and k-medoids clustering algorithms" (2025), and scikit-learn's `tol`.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backend/session.hpp"
#include "checkpoint/checkpoint.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

class Lloyd {
 public:
  Lloyd(const Job& job, const KMeansOptions& options, Session& session, Workers& workers)
      : job_(job), options_(options), session_(session), workers_(workers) {}

  struct Start {
    Matrix centers;
    std::size_t passes = 0;  ///< That it took to find them.
    double least_gain = 0;   ///< If above 0, the run also ends once an update gains less.
    Matrix previous = {};    ///< The centres before these, for a run that goes on.
  };

  /// Where the checkpoint's run was, if it had begun.
  static std::optional<Start> restore(const Checkpoint& checkpoint);
  /// Fills in all of the result but the sizes and the device.
  KMeansResult run(Start start, const Checkpoint& checkpoint = {});

 private:
  /// Moves `centers`, a copy of `previous`, to their means. Returns those that may have moved.
  std::vector<std::size_t> update(MatrixView previous, Matrix& centers);
  /// Whether an update needs no relocation and meets no stop rule.
  bool is_routine(std::span<const CenterMove> moves, double least_gain);
  /// Whether an update, of `count` centres in rising order, was too small to go on.
  bool has_stalled(std::size_t count, const std::function<CenterMove(std::size_t)>& move_of,
                   double least_gain);
  /// Whether a weight times a value can be rounded in the sums.
  bool rounds_products() const {
    return job_.weights.are_given() && job_.center_type == ElementType::float64;
  }
  /// The squared move at or below which `tol` stops a run.
  double smallest_move();

  const Job& job_;
  const KMeansOptions& options_;
  Session& session_;
  Workers& workers_;
  std::optional<double> smallest_move_;
};

}  // namespace nucleate
