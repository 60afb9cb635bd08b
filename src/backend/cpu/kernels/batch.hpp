// Rows gathered with the panels that each needs. Scoring then goes panel by panel, so that however
// much the bounds prune, the arithmetic stays in dense tiles with the panel in the nearest cache.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/cpu/kernels/simd.hpp"
#include "core/arithmetic.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class Screen, class T>
class Batch {
 public:
  explicit Batch(const Scan<T>& scan)
      : screen_(scan), centers_(scan.centers), scratch_(scan.scratch) {
    std::memset(scratch_.request_counts, 0, centers_.panel_count * sizeof(std::uint32_t));
  }

  const Screen& screen() const { return screen_; }
  std::size_t slots_scored() const { return slots_scored_; }

  bool is_full() const {
    return visit_count_ == scratch_.max_visits ||
           slot_count_ + centers_.panel_count > scratch_.max_slots;
  }

  /// Starts a visit. Follow with `request_all` or with `request` in rising order, then `close`.
  Visit& open(std::uint32_t row) {
    Visit& visit = scratch_.visits[visit_count_];
    visit = {.operand = screen_.operand(row, visit_count_),
             .row = row,
             .first_slot = static_cast<std::uint32_t>(slot_count_),
             .slot_count = 0,
             .own_slot = -1,
             .own_low = 0,
             .own_high = kInfinity,
             .unscored = kInfinity,
             .own_refined = false};
    return visit;
  }

  void request_all(Visit& visit) {
    scratch_.full_requests[full_count_++] = {visit.operand, visit.first_slot};
    visit.slot_count = static_cast<std::uint32_t>(centers_.panel_count);
  }

  void request(Visit& visit, std::size_t panel) {
    const std::size_t slot = visit.first_slot + visit.slot_count++;
    scratch_.slot_panels[slot] = static_cast<std::uint32_t>(panel);
    requests_of(panel)[scratch_.request_counts[panel]++] = {visit.operand, slot};
  }

  void close(const Visit& visit) {
    ++visit_count_;
    // Padding lets a visit's minima be read by whole vectors.
    const std::size_t padded = round_up(visit.slot_count, kLanes<Floats>);
    slot_count_ += padded;
    store(scratch_.minima + slot_count_ - kLanes<Floats>, splat<Floats>(kInfinity));
    slots_scored_ += visit.slot_count;
  }

  std::size_t panel_of(const Visit& visit, std::size_t slot) const {
    return visit.slot_count == centers_.panel_count ? slot
                                                    : scratch_.slot_panels[visit.first_slot + slot];
  }

  /// Scores every request, calls `finish` on every visit, and leaves the batch empty.
  template <class Finish>
  void flush(Finish finish) {
    if (visit_count_ == 0) return;
    for (std::size_t panel = 0; panel < centers_.panel_count; ++panel) {
      const std::byte* packed = centers_.panels + panel * centers_.panel_bytes;
      if (full_count_ != 0) score(scratch_.full_requests, full_count_, panel, packed);
      if (std::uint32_t& count = scratch_.request_counts[panel]; count != 0) {
        score(requests_of(panel), count, 0, packed);
        count = 0;
      }
    }
    for (std::size_t i = 0; i < visit_count_; ++i) finish(scratch_.visits[i]);
    visit_count_ = full_count_ = slot_count_ = 0;
  }

 private:
  Request* requests_of(std::size_t panel) const {
    return scratch_.panel_requests + panel * scratch_.max_visits;
  }

  [[gnu::noinline]] void score(const Request* requests, std::size_t count, std::size_t slot_offset,
                               const std::byte* panel) const {
    score_tiles<Screen::kTileRows>(requests, count, slot_offset, panel);
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void score_tiles(const Request* requests, std::size_t count,
                                   std::size_t slot_offset, const std::byte* panel) const {
    for (; count >= Rows; count -= Rows, requests += Rows) {
      screen_.template score<Rows>(requests, slot_offset, panel);
    }
    if constexpr (Rows > 1) {
      score_tiles<(Rows > 4 ? Rows / 2 : Rows - 1)>(requests, count, slot_offset, panel);
    }
  }

  Screen screen_;
  const Centers<T> centers_;
  const Scratch scratch_;
  std::size_t visit_count_ = 0;
  std::size_t full_count_ = 0;
  std::size_t slot_count_ = 0;
  std::size_t slots_scored_ = 0;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
