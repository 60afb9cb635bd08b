// How far each centre has moved since each recent pass. A bound is written once, with its pass's
// stamp, and read against these tables, so rows that are skipped cost no write. Where memory
// allows, drift is the straight line from the old place, not the sum of the steps (Newling and
// Fleuret, 2016): in many dimensions the steps are nearly orthogonal, and that spares a quarter of
// the work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

template <class T>
class Drift {
 public:
  explicit Drift(RowStore<T>& store);

  /// Measures the centres that moved, and refreshes the tables of every stamp in use.
  void advance(const T* from, const T* to, std::span<const std::size_t> moved,
               std::span<const std::int32_t> order);
  bool has_free_stamp() const { return stamp_ + 1 < kStamps; }
  /// Starts a pass under a new stamp.
  void next_stamp();
  /// Starts a pass under stamp 0, and forgets the others.
  void restart();

  /// Fills in the tables and the stamp.
  void describe(Bounds& bounds) const;

 private:
  void measure(std::size_t center, const T* from, const T* to);
  void summarize(std::size_t stamp, std::span<const std::int32_t> order);
  void clear_stamp();

  RowStore<T>& store_;
  std::size_t count_;
  std::uint32_t stamp_ = 0;
  Buffer<float> center_drift_;
  Buffer<float> margin_drift_;
  Buffer<float> group_drift_;
  /// [centre][stamp]: where the centre was, if it moved right after that pass.
  Buffer<T> history_;
  /// One bit per stamp, for the entries of the history that exist.
  std::vector<std::uint32_t> in_history_;
};

}  // namespace nucleate::cpu
