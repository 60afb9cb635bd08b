// Rough cycle counts, measured on a Zen 3 and a Zen 5. They choose among methods that all give the
// same result, so a poor estimate costs time only.
#pragma once

#include <cstddef>

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/session.hpp"

namespace nucleate::cpu {

class Costs {
 public:
  Costs(const Job& job, const Kernels& kernels, bool cohorts_fit = true);

  /// One distance by direct differences.
  std::size_t pair() const;
  /// One row against `centers` centres, with nothing pruned.
  std::size_t row(Method method, std::size_t centers) const;

  /// The quickest method for the job's assignment passes.
  Method for_assignment(bool allow_codes) const;
  Method for_seeding() const;
  /// For the distances to so many centres.
  Method for_all_distances(std::size_t centers) const;
  /// Whether ranks are quicker to find without that screen.
  bool favours_measuring_all(Method screen) const;
  /// Whether a tree of boxes beats them all.
  bool favours_tree(std::size_t threads) const;
  /// Whether `Method::product_lanes` gains from `Cohorts`.
  bool favours_cohorts() const;
  /// Whether the reference distance to each of a few seeds is quicker than screening them.
  bool measuring_beats(Method method, std::size_t seeds, std::size_t earlier_seeds) const;
  /// Whether settling what a method left in doubt has cost more than it saved over float panels.
  bool loses_to_floats(Method method, const Tally& tally) const;

 private:
  double slot(Method method) const;
  double transposing() const;
  double encoding() const;

  double rows_;
  double cols_;
  std::size_t centers_;
  /// Columns times 32-bit words a value.
  double words_;
  double lanes_;
  bool repeats_;
  std::size_t top_;
  bool has_codes_;
  bool cohorts_fit_;
};

constexpr Tally operator+(const Tally& a, const Tally& b) {
  return {a.changes + b.changes, a.slots + b.slots, a.doubts + b.doubts};
}

}  // namespace nucleate::cpu
