// Screen, then settle. Bounds per group of panels (as in Yinyang k-means, Ding et al., 2015) pick
// the panels that a row needs; the screen scores them; the judge decides among what is left.
#pragma once

#include "backend/cpu/kernels/batch.hpp"
#include "backend/cpu/kernels/judge.hpp"
#include "backend/cpu/kernels/ledger.hpp"
#include "backend/cpu/kernels/row_scores.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

template <class Screen, class T>
class PanelSearch {
 public:
  PanelSearch(const Scan<T>& scan, const Bounds& bounds, Ledger& ledger)
      : scan_(scan), bounds_(bounds), ledger_(ledger), batch_(scan) {}

  Tally run() {
    const std::size_t count = ledger_.active_count();
    if (prunes()) {
      for (std::size_t first = 0; first < count; first += kRowsInFlight) {
        prune(first, min(kRowsInFlight, count - first));
      }
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        if (batch_.is_full()) flush();
        ask_for(scan_.supplier, ledger_.active(i));
        batch_.add(ledger_.active(i));
      }
    }
    flush();
    return {ledger_.change_count(), batch_.slots_scored(), doubts_};
  }

 private:
  static constexpr std::size_t kWidth = kLanes<Floats>;
  static constexpr std::size_t kNoCell = ~std::size_t{0};
  /// Reading a row to measure its own distance costs about as much as scoring this many panels.
  static constexpr std::size_t kPanelsPerRefinement = Screen::kRefined ? 1 : sizeof(T) / 2;

  std::uint32_t* groups_of(std::size_t row) const {
    return bounds_.groups + row * bounds_.group_stride;
  }

  bool prunes() const { return bounds_.valid && bounds_.groups != nullptr; }

  void flush() {
    batch_.flush([&](const Visit& visit) { settle(visit); });
  }

  /// Each step ends in a branch on a long chain of loads, so several rows take each step together.
  void prune(std::size_t first, std::size_t count) {
    const std::size_t next = first + count;
    for (std::size_t i = next; i < min(next + kRowsInFlight, ledger_.active_count()); ++i) {
      prefetch(groups_of(ledger_.active(i)), bounds_.group_count * sizeof(std::uint32_t));
    }
    const auto lower_of = [&](std::size_t i) {
      return scan_.scratch.group_values + i * bounds_.group_stride;
    };
    float uppers[kRowsInFlight];
    unsigned refine = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t row = ledger_.active(first + i);
      uppers[i] = drifted_upper(bounds_, row, ledger_.label(row));
      refine |= (read_groups(row, uppers[i], lower_of(i)) >= kPanelsPerRefinement ? 1U : 0U) << i;
    }
    for_each_bit(refine, [&](std::size_t i) {
      prefetch(scan_.rows.values + ledger_.active(first + i) * scan_.rows.stride,
               scan_.space.cols * sizeof(T));
    });
    const auto request = [&](std::size_t i, Interval distance, bool refined) {
      if (batch_.is_full()) flush();
      request_open_groups(ledger_.active(first + i), lower_of(i), uppers[i], distance, refined);
    };
    for_each_bit(~refine & ((1U << count) - 1),
                 [&](std::size_t i) { request(i, {0, uppers[i] * uppers[i] * kUp}, false); });
    Interval distances[kRowsInFlight];
    for_each_bit(refine, [&](std::size_t i) {
      const std::uint32_t row = ledger_.active(first + i);
      ask_for(scan_.supplier, row);
      distances[i] = Judge<T>(scan_, row).refined(ledger_.label(row));
      bounds_.own[row].guess = uppers[i] = root_up(distances[i].high);
    });
    for_each_bit(refine, [&](std::size_t i) { request(i, distances[i], true); });
  }

  /// Writes the groups' present bounds to `lower`. Returns how many panels would probably be spared
  /// by measuring the row's own distance afresh.
  std::size_t read_groups(std::uint32_t row, float upper, float* lower) const {
    const float guess = bounds_.own[row].guess;
    Ints needless{};
    for (std::size_t first = 0; first < bounds_.group_count; first += kWidth) {
      const Floats bound = drifted_groups(bounds_, row, first);
      store(lower + first, bound);
      needless -= (bound <= upper) & (bound > guess);
    }
    return sum_of(needless) * bounds_.panels_per_group;
  }

  /// A group is open if its bound does not rule out a centre nearer than the row's own.
  void request_open_groups(std::uint32_t row, const float* lower, float upper, Interval distance,
                           bool refined) {
    const std::int32_t label = ledger_.label(row);
    std::uint32_t* const list = batch_.next_panels();
    const std::size_t groups = bounds_.group_count;
    std::size_t open = 0;
    auto closed = splat<Floats>(kInfinity);
    for (std::size_t first = 0; first < groups; first += kWidth) {
      const auto bound = load<Floats>(lower + first);
      const Ints is_open = bound <= upper;
      closed = min(Floats(Ints(bound) | is_open), closed);  // All ones is a NaN, which loses.
      append_set_lanes(list, open, first, bits_of(is_open));
    }
    if (open == 0) {
      bounds_.own[row].upper = upper;
      ledger_.record(row, label, min_of(closed) - upper);
      return;
    }

    if (!refined) ask_for(scan_.supplier, row);
    // Nearly all is made all: it needs no list, and renews every bound.
    const bool all = open * 8 >= groups * 7;
    const std::size_t own_panel = scan_.centers.position_of[label] / kPanelWidth;
    Visit& visit =
        all ? batch_.add(row, own_panel) : batch_.add(row, own_panel, groups_to_panels(list, open));
    visit.own_low = distance.low;
    visit.own_high = distance.high < kHuge ? distance.high : kInfinity;
    visit.own_refined = refined;
    if (!all) visit.unscored = min_of(closed);
  }

  /// Replaces each listed group by its panels, and returns their number.
  std::size_t groups_to_panels(std::uint32_t* list, std::size_t count) const {
    const std::size_t size = bounds_.panels_per_group;
    if (size == 1) return count;
    const std::size_t in_last = min(size, scan_.centers.panel_count - list[count - 1] * size);
    for (std::size_t i = count; i-- > 0;) {
      const std::size_t first = list[i] * size;
      for (std::size_t j = 0; j < (i + 1 == count ? in_last : size); ++j) {
        list[i * size + j] = static_cast<std::uint32_t>(first + j);
      }
    }
    return (count - 1) * size + in_last;
  }

  /// Takes a cell's centre out of the scores, as a contender.
  Contender take(const Visit& visit, RowScores& scores, std::size_t cell) const {
    const Contender contender = peek(visit, scores, cell);
    scores.set(cell, kInfinity);
    return contender;
  }

  Contender peek(const Visit& visit, const RowScores& scores, std::size_t cell) const {
    const std::size_t position =
        batch_.panel_of(visit, cell / kPanelWidth) * kPanelWidth + cell % kPanelWidth;
    const float high = batch_.screen().ceiling(scores[cell], visit.operand, position);
    return {scan_.centers.at_position[position], {scores[cell], high}, Screen::kRefined};
  }

  void settle(const Visit& visit) {
    RowScores scores(scan_.scratch, visit);
    Contender best{ledger_.label(visit.row), {visit.own_low, visit.own_high}, visit.own_refined};
    std::size_t best_cell = kNoCell;
    if (!prunes()) {
      best_cell = scores.cell_of_least(scores.least());
      best = take(visit, scores, best_cell);
    } else if (visit.own_slot >= 0) {
      best_cell =
          visit.own_slot * kPanelWidth + scan_.centers.position_of[best.center] % kPanelWidth;
      const Contender scored = take(visit, scores, best_cell);
      if (!best.refined) {
        best.distance = {scored.distance.low, min(scored.distance.high, best.distance.high)};
        best.refined = scored.refined;
      }
    }

    float unscored = visit.unscored;
    float others = scores.least();
    if (others <= min(best.distance.high, kHuge)) {
      Judge<T> judge(scan_, visit.row);
      const auto challenge = [&](std::size_t cell) {
        Contender challenger = peek(visit, scores, cell);
        if (challenger.center < 0) return;
        if (!judge.beats(challenger, best)) {
          scores.set(cell, challenger.distance.low);
          return;
        }
        if (best_cell != kNoCell) {
          scores.set(best_cell, best.distance.low);
        } else {
          unscored = min(unscored, rejoin_group(visit.row, best.center, judge));
        }
        scores.set(cell, kInfinity);
        best = challenger;
        best_cell = cell;
      };
      // The leader goes first: it usually wins, and then few others are in reach.
      challenge(scores.cell_of_least(others));
      scores.for_each_at_most(best.distance.high, challenge);
      others = scores.least();
      doubts_ += judge.refinements();
    }

    const float upper = root_up(best.distance.high);
    ledger_.record(visit.row, best.center, min(root_down(others), unscored) - upper);
    if (bounds_.groups == nullptr) return;
    RowBound& own = bounds_.own[visit.row];
    own.upper = upper;
    const bool measured = best.refined || best_cell != kNoCell;
    own.guess = min(
        upper, measured ? sqrt(max(0.0F, best.distance.low + best.distance.high) / 2) : own.guess);
    write_groups(visit, scores.minima());
  }

  /// Lowers the bound of a group that was not scored, to cover the centre that a row has left.
  float rejoin_group(std::uint32_t row, std::int32_t center, const Judge<T>& judge) const {
    const std::size_t group =
        scan_.centers.position_of[center] / (kPanelWidth * bounds_.panels_per_group);
    const float distance = root_down(judge.refined(center).low);
    const float others = drifted_groups(bounds_, row, group / kWidth * kWidth)[group % kWidth];
    groups_of(row)[group] = stamped(min(distance, others), bounds_.stamp);
    return distance;
  }

  void write_groups(const Visit& visit, float* minima) const {
    std::uint32_t* const groups = groups_of(visit.row);
    const std::size_t per_group = bounds_.panels_per_group;
    const std::size_t count =
        per_group == 1 ? visit.slot_count : ceil_div(visit.slot_count, per_group);
    if (per_group > 1) {
      for (std::size_t i = 0; i < count; ++i) {
        float least = kInfinity;
        const auto end = min<std::size_t>((i + 1) * per_group, visit.slot_count);
        for (std::size_t slot = i * per_group; slot < end; ++slot) least = min(least, minima[slot]);
        minima[i] = least;
      }
      for (std::size_t i = count; i % kWidth != 0; ++i) minima[i] = kInfinity;
    }
    const bool all = visit.slot_count == scan_.centers.panel_count;
    void* const out = all ? static_cast<void*>(groups) : minima;
    for (std::size_t first = 0; first < count; first += kWidth) {
      store(static_cast<std::byte*>(out) + first * sizeof(float),
            stamped(root_down(load<Floats>(minima + first)), bounds_.stamp));
    }
    if (all) return;
    const std::uint32_t* panels = scan_.scratch.slot_panels + visit.first_slot;
    if (per_group == 1) {
      for (std::size_t i = 0; i < count; ++i) groups[panels[i]] = load<std::uint32_t>(minima + i);
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        groups[panels[i * per_group] / per_group] = load<std::uint32_t>(minima + i);
      }
    }
  }

  const Scan<T>& scan_;
  const Bounds bounds_;
  Ledger& ledger_;
  Batch<Screen, T> batch_;
  std::size_t doubts_ = 0;
};

}  // namespace nucleate::cpu::NUCLEATE_SET
