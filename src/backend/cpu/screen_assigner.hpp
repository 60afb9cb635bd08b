#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/cpu/bound_store.hpp"
#include "backend/cpu/panels.hpp"
#include "backend/cpu/sum_keeper.hpp"

namespace nucleate::cpu {

/// One run of assignment passes, and all that it remembers from one pass to the next.
template <class T>
class Assigner {
 public:
  explicit Assigner(RowStore<T>& store);

  void assign(const T* centers);

  std::vector<std::int32_t>& labels() { return labels_; }
  ClusterSums& sums() { return sums_->sums(); }

 private:
  /// Updates the bounds and the copy of the centres. Returns those that moved.
  std::vector<std::size_t> follow(const T* centers);
  void step_up_if_codes_lose(const Tally& tally);

  RowStore<T>& store_;
  Method method_;
  std::vector<std::int32_t> labels_;
  Panels<T> panels_;
  std::optional<BoundStore<T>> bounds_;
  std::optional<SumKeeper<T>> sums_;
  std::vector<T> last_centers_;
  std::size_t passes_ = 0;
  Tally tally_{};
};

}  // namespace nucleate::cpu
