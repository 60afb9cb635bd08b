// The settling step: which of two centres is nearer to a row, at the least precision that tells.
#pragma once

#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/intervals.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// A centre whose score is above this is farther than the reference `distance`.
template <class T>
NUCLEATE_INLINE float score_ceiling(const Space<T>& space, double distance) {
  const auto scaled = static_cast<float>(distance * space.unit * space.unit);
  return min(scaled * kUp + space.serial.tiny, 2 * kHuge);
}

struct Contender {
  std::int32_t center;
  Interval distance;
  bool refined;
  double exact = -1;  ///< The reference distance, once it is known.
};

template <class T>
class Judge {
 public:
  Judge(const Scan<T>& scan, std::size_t row)
      : scan_(scan), row_(scan.rows.values + row * scan.rows.stride) {}

  Interval refined(std::int32_t center) const {
    return refined_distance(scan_.space, row_, values_of(center));
  }

  double exact(std::int32_t center) const {
    return reference_distance(row_, values_of(center), scan_.space.cols);
  }

  /// Likewise, while the centre to be measured `next` is fetched.
  double exact(std::int32_t center, std::int32_t next) const {
    return reference_distance(values_of(center), row_, scan_.space.cols, values_of(next));
  }

  /// Whether the challenger is nearer, or as near with a lower index. Narrows both as it goes.
  bool beats(Contender& challenger, Contender& best) {
    if (overlap(challenger, best)) refine(best);
    if (overlap(challenger, best)) refine(challenger);
    if (!overlap(challenger, best)) return challenger.distance.high < best.distance.low;
    if (best.exact < 0) best.exact = exact(best.center);
    if (best.exact == 0 && best.center < challenger.center) return false;
    challenger.exact = exact(challenger.center);
    return challenger.exact < best.exact ||
           (challenger.exact == best.exact && challenger.center < best.center);
  }

  std::size_t refinements() const { return refinements_; }

 private:
  static bool overlap(const Contender& a, const Contender& b) {
    return a.distance.low <= b.distance.high && b.distance.low <= a.distance.high;
  }

  const T* values_of(std::int32_t center) const {
    return scan_.centers.values + center * scan_.space.cols;
  }

  void refine(Contender& contender) {
    if (contender.refined) return;
    contender.distance = refined(contender.center);
    contender.refined = true;
    ++refinements_;
  }

  const Scan<T>& scan_;
  const T* row_;
  std::size_t refinements_ = 0;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
