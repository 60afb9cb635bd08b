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
    for (std::size_t p = 0; p < centers_.panel_count; ++p)
      scratch_.request_ends[p] = requests_of(p);
  }

  const Screen& screen() const { return screen_; }
  std::size_t slots_scored() const { return slots_scored_; }

  bool is_full() const {
    return visit_count_ == scratch_.max_visits ||
           slot_count_ + centers_.panel_count > scratch_.max_slots;
  }

  /// Where to list the panels for the next `add`, in rising order.
  std::uint32_t* next_panels() const { return scratch_.slot_panels + slot_count_; }

  /// Asks for a row's scores against every panel. `own_panel` has its present centre, if any.
  Visit& add(std::uint32_t row, std::size_t own_panel = 0) {
    scratch_.full_requests[full_count_++] = next_request();
    return add_visit(row, centers_.panel_count, static_cast<std::int32_t>(own_panel));
  }

  /// Asks for a row's scores against the first `count` of `next_panels()`.
  Visit& add(std::uint32_t row, std::size_t own_panel, std::size_t count) {
    const std::uint32_t* const panels = next_panels();
    Request** const ends = scratch_.request_ends;
    Request request = next_request();
    std::size_t own_slot = 0;
    for (std::size_t i = 0; i < count; ++i, ++request.slot) {
      *ends[panels[i]]++ = request;
      own_slot += panels[i] < own_panel ? 1 : 0;
    }
    const bool has_own = (own_slot < count) & (panels[own_slot] == own_panel);
    return add_visit(row, count, has_own ? static_cast<std::int32_t>(own_slot) : -1);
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
      Request* const first = requests_of(panel);
      Request*& end = scratch_.request_ends[panel];
      if (end != first) score(first, end - first, 0, packed);
      end = first;
    }
    for (std::size_t i = 0; i < visit_count_; ++i) finish(scratch_.visits[i]);
    visit_count_ = full_count_ = slot_count_ = 0;
  }

 private:
  Request* requests_of(std::size_t panel) const {
    return scratch_.panel_requests + panel * scratch_.max_visits;
  }

  Request next_request() const {
    return {static_cast<std::uint32_t>(visit_count_), static_cast<std::uint32_t>(slot_count_)};
  }

  Visit& add_visit(std::uint32_t row, std::size_t slots, std::int32_t own_slot) {
    Visit& visit = scratch_.visits[visit_count_];
    visit = {.operand = screen_.operand(row, visit_count_),
             .row = row,
             .first_slot = static_cast<std::uint32_t>(slot_count_),
             .slot_count = static_cast<std::uint32_t>(slots),
             .own_slot = own_slot,
             .unscored = kInfinity};
    ++visit_count_;
    slots_scored_ += slots;
    // Padding lets a visit's minima be read by whole vectors.
    slot_count_ += round_up(slots, kLanes<Floats>);
    store(scratch_.minima + slot_count_ - kLanes<Floats>, splat<Floats>(kInfinity));
    return visit;
  }

  [[gnu::noinline]] void score(const Request* requests, std::size_t count, std::size_t slot_offset,
                               const std::byte* panel) const {
    score_tiles<Screen::kTileRows>(requests, count, slot_offset, panel);
  }

  template <std::size_t Rows>
  NUCLEATE_INLINE void score_tiles(const Request* requests, std::size_t count,
                                   std::size_t slot_offset, const std::byte* panel) const {
    for (; count >= Rows; count -= Rows, requests += Rows) {
      const void* operands[Rows];
      NUCLEATE_UNROLL
      for (std::size_t r = 0; r < Rows; ++r)
        operands[r] = scratch_.visits[requests[r].visit].operand;
      typename Screen::Scores scores[Rows][kPanelWidth / kLanes<typename Screen::Scores>];
      screen_.score(operands, panel, scores);
      keep(scores, requests, slot_offset);
    }
    if constexpr (Rows > 1) {
      score_tiles<(Rows > 4 ? Rows / 2 : Rows - 1)>(requests, count, slot_offset, panel);
    }
  }

  template <class Scores, std::size_t Rows, std::size_t Vectors>
  NUCLEATE_INLINE void keep(const Scores (&scores)[Rows][Vectors], const Request* requests,
                            std::size_t slot_offset) const {
    float* const cells = scratch_.scores + slot_offset * kPanelWidth;
    float* const minima = scratch_.minima + slot_offset;
    std::size_t slots[Rows];
    Scores least[Rows];
    NUCLEATE_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
      slots[r] = requests[r].slot;
      NUCLEATE_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        store(cells + slots[r] * kPanelWidth + v * kLanes<Scores>, scores[r][v]);
        least[r] = v == 0 ? scores[r][v] : min(least[r], scores[r][v]);
      }
    }
    if constexpr (Rows == 4) {
      const Vec<float, 4> four = min_of_each(least);
      NUCLEATE_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) minima[slots[r]] = four[r];
    } else {
      NUCLEATE_UNROLL
      for (std::size_t r = 0; r < Rows; ++r) minima[slots[r]] = min_of(least[r]);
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
