#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/cpu/bound_store.hpp"
#include "backend/cpu/cohorts.hpp"
#include "backend/cpu/panels.hpp"
#include "backend/cpu/passes.hpp"
#include "backend/cpu/sum_keeper.hpp"

namespace nucleate::cpu {

template <class T>
class ScreenAssigner final : public Assigner {
 public:
  explicit ScreenAssigner(RowStore<T>& store);

  void assign(MatrixView view) override;
  std::vector<std::int32_t>& labels() override { return labels_; }
  ClusterSums& sums() override { return sums_->sums(); }

 private:
  /// Updates the bounds and the copy of the centres. Returns those that moved.
  std::vector<std::size_t> follow(const T* centers);
  /// Returns false if the rows are to be scanned instead.
  bool assign_cohorts(const Centers<T>& centers);
  void step_up_if_codes_lose(const Tally& tally);

  RowStore<T>& store_;
  Method method_;
  std::vector<std::int32_t> labels_;
  Panels<T> panels_;
  std::optional<BoundStore<T>> bounds_;
  std::optional<Cohorts<T>> cohorts_;
  std::vector<float> drift_;  ///< For cohorts.
  std::optional<SumKeeper<T>> sums_;
  std::vector<T> last_centers_;
  std::size_t passes_ = 0;
  Tally tally_{};
};

}  // namespace nucleate::cpu
