// A user's rows and weights, as a fit's loops take them.
#pragma once

#include <optional>

#include "backend/gpu_memory.hpp"
#include "backend/session.hpp"
#include "kmeans/unit_rows.hpp"
#include "nucleate/kmeans.hpp"

namespace nucleate {

class Problem {
 public:
  /// Checks the options. The rows stay on their GPU only if `may_stay` and nothing needs them here.
  Problem(MatrixView points, const KMeansOptions& options, bool may_stay, Workers& workers,
          const Peers& peers = {});

  const Job& job() const { return *job_; }
  const Weights& given_weights() const { return *weights_; }
  /// Puts the loss and the labels in the metric's terms.
  void translate(KMeansResult& result) const;

 private:
  bool has_size_limits_;
  std::optional<OnHost> readable_;
  std::optional<Weights> weights_;
  std::optional<UnitRows> units_;
  Matrix copy_;
  std::optional<Job> job_;
};

}  // namespace nucleate
