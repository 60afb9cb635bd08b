// What every search shares: which rows of a block need a look, and the record of the outcome.
#pragma once

#include "backend/cpu/kernels/intervals.hpp"
#include "backend/cpu/kernels/stamps.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

class Ledger {
 public:
  template <class T>
  Ledger(const Scan<T>& scan, const Bounds& bounds, std::int32_t* labels)
      : labels_(labels),
        margins_(bounds.margins),
        stamp_(bounds.stamp),
        active_(scan.scratch.active),
        changes_(scan.scratch.changes) {
    std::uint32_t* const active = active_;
    std::size_t count = 0;
    if (bounds.valid) {
      // Hamerly's test: a row keeps its label while its margin exceeds the drift.
      for_each_margin(bounds, labels, scan.rows.count, [&](auto row, Floats margins, auto lanes) {
        append_set_lanes(active, count, row, bits_of(margins <= 0) & ((1U << lanes) - 1));
      });
    } else {
      for (; count < scan.rows.count; ++count) active[count] = static_cast<std::uint32_t>(count);
    }
    active_count_ = count;
  }

  std::size_t active_count() const { return active_count_; }
  std::uint32_t active(std::size_t index) const { return active_[index]; }
  template <class T>
  const T* active_values(const RowBlock<T>& rows, std::size_t index) const {
    return rows.values + active_[index] * rows.stride;
  }
  /// Asks for up to `count` of them, if they are scattered.
  template <class T>
  NUCLEATE_INLINE void prefetch_active(const Scan<T>& scan, std::size_t first,
                                       std::size_t count) const {
    if (active_count_ == scan.rows.count) return;
    for (std::size_t i = first; i < min(active_count_, first + count); ++i) {
      prefetch(active_values(scan.rows, i), scan.space.cols * sizeof(T));
    }
  }
  std::int32_t label(std::uint32_t row) const { return labels_[row]; }

  // For a search that leaves some rows to another: it moves them to the front, and drops the rest.
  void keep_active(std::size_t index, std::size_t new_index) {
    active_[new_index] = active_[index];
  }
  void set_active_count(std::size_t count) { active_count_ = count; }

  /// `margin` is a lower bound on how much farther the other centres are.
  void record(std::uint32_t row, std::int32_t label, float margin) {
    if (labels_[row] != label) {
      changes_[change_count_++] = {row, labels_[row]};
      labels_[row] = label;
    }
    if (margins_ != nullptr) margins_[row] = stamped(margin, stamp_);
  }

  std::size_t change_count() const { return change_count_; }

 private:
  std::int32_t* labels_;
  std::uint32_t* margins_;
  std::uint32_t stamp_;
  std::uint32_t* active_;
  Change* changes_;
  std::size_t active_count_ = 0;
  std::size_t change_count_ = 0;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
