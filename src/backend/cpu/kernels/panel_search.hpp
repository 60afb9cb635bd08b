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
    const bool prunes = bounds_.valid && bounds_.groups != nullptr;
    const auto finish = [&](const Visit& visit) { settle(visit); };
    for (std::size_t i = 0; i < ledger_.active_count(); ++i) {
      if (batch_.is_full()) batch_.flush(finish);
      if (prunes) {
        constexpr std::size_t kAhead = 4;
        const std::size_t ahead = ledger_.active(min(i + kAhead, ledger_.active_count() - 1));
        prefetch(groups_of(ahead), bounds_.group_count * sizeof(std::uint32_t));
        request_open_groups(ledger_.active(i));
      } else {
        Visit& visit = batch_.open(ledger_.active(i));
        batch_.request_all(visit);
        batch_.close(visit);
      }
    }
    batch_.flush(finish);
    return {ledger_.change_count(), batch_.slots_scored(), doubts_};
  }

 private:
  static constexpr std::size_t kWidth = kLanes<Floats>;
  static constexpr std::size_t kNoCell = ~std::size_t{0};
  /// Reading a row to measure its own distance costs about as much as scoring this many panels.
  static constexpr std::size_t kPanelsPerRefinement = Screen::kRefined ? 1 : sizeof(T) * 3 / 4;

  std::uint32_t* groups_of(std::size_t row) const {
    return bounds_.groups + row * bounds_.group_stride;
  }

  /// The present value of one vector of a row's group bounds.
  Floats drifted(const std::uint32_t* groups, std::size_t first) const {
    const auto stamped = load<Ints>(groups + first);
    const Ints stamps = stamped & static_cast<int>(kStamps - 1);
    const Ints cells = stamps * static_cast<int>(bounds_.group_stride) + lane_indices<Ints>();
    return (Floats(stamped - stamps) - gather(bounds_.group_drift + first, cells)) * kDown;
  }

  /// A group is open if its bound does not rule out a centre nearer than the row's own.
  void request_open_groups(std::uint32_t row) {
    const std::int32_t label = ledger_.label(row);
    RowBound& own = bounds_.own[row];
    const float drift =
        bounds_.center_drift[stamp_of(bounds_.margins[row]) * scan_.centers.count + label];
    float upper = (own.upper + drift) * kUp;
    float* const lower = scan_.scratch.group_values;
    std::size_t open = 0;
    std::size_t open_anyway = 0;
    for (std::size_t first = 0; first < bounds_.group_count; first += kWidth) {
      const Floats bound = drifted(groups_of(row), first);
      store(lower + first, bound);
      open += __builtin_popcount(bits_of(bound <= upper));
      open_anyway += __builtin_popcount(bits_of(bound <= own.guess));
    }

    Interval distance{0, upper * upper * kUp};
    const bool refine = (open - open_anyway) * bounds_.panels_per_group >= kPanelsPerRefinement;
    if (refine) {
      distance = Judge<T>(scan_, row).refined(label);
      own.guess = upper = root_up(distance.high);
      open = 0;
      for (std::size_t first = 0; first < bounds_.group_count; first += kWidth) {
        open += __builtin_popcount(bits_of(load<Floats>(lower + first) <= upper));
      }
    }

    auto closed = splat<Floats>(kInfinity);
    if (open == 0) {
      for (std::size_t first = 0; first < bounds_.group_count; first += kWidth) {
        closed = min(closed, load<Floats>(lower + first));
      }
      own.upper = upper;
      ledger_.record(row, label, min_of(closed) - upper);
      return;
    }

    Visit& visit = batch_.open(row);
    visit.own_low = distance.low;
    visit.own_high = distance.high < kHuge ? distance.high : kInfinity;
    visit.own_refined = refine;
    const std::size_t own_panel = scan_.centers.position_of[label] / kPanelWidth;
    if (open * 8 >= bounds_.group_count * 7) {
      batch_.request_all(visit);
      visit.own_slot = static_cast<std::int32_t>(own_panel);
    } else {
      for (std::size_t first = 0; first < bounds_.group_count; first += kWidth) {
        const auto bound = load<Floats>(lower + first);
        closed = bound <= upper ? closed : min(closed, bound);
        for_each_bit(bits_of(bound <= upper), [&](std::size_t offset) {
          const std::size_t begin = (first + offset) * bounds_.panels_per_group;
          const std::size_t end = min(begin + bounds_.panels_per_group, scan_.centers.panel_count);
          for (std::size_t panel = begin; panel < end; ++panel) {
            visit.own_slot = panel == own_panel ? static_cast<int>(visit.slot_count) : visit.own_slot;
            batch_.request(visit, panel);
          }
        });
      }
      visit.unscored = min_of(closed);
    }
    batch_.close(visit);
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
    const bool defends = bounds_.valid && bounds_.groups != nullptr;
    Contender best{ledger_.label(visit.row), {visit.own_low, visit.own_high}, visit.own_refined};
    std::size_t best_cell = kNoCell;
    if (!defends) {
      best_cell = scores.cell_of_least(scores.least());
      best = take(visit, scores, best_cell);
    } else if (visit.own_slot >= 0) {
      best_cell = visit.own_slot * kPanelWidth + scan_.centers.position_of[best.center] % kPanelWidth;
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
    own.guess = min(upper, measured ? sqrt(max(0.0F, best.distance.low + best.distance.high) / 2)
                                    : own.guess);
    write_groups(visit, scores.minima());
  }

  /// Lowers the bound of a group that was not scored, to cover the centre that a row has left.
  float rejoin_group(std::uint32_t row, std::int32_t center, const Judge<T>& judge) const {
    const std::size_t group =
        scan_.centers.position_of[center] / (kPanelWidth * bounds_.panels_per_group);
    const float distance = root_down(judge.refined(center).low);
    const float others = drifted(groups_of(row), group / kWidth * kWidth)[group % kWidth];
    groups_of(row)[group] = with_stamp(min(distance, others), bounds_.stamp);
    return distance;
  }

  void write_groups(const Visit& visit, float* minima) const {
    std::uint32_t* const groups = groups_of(visit.row);
    const std::size_t per_group = bounds_.panels_per_group;
    const std::size_t count = per_group == 1 ? visit.slot_count : ceil_div(visit.slot_count, per_group);
    if (per_group > 1) {
      for (std::size_t i = 0; i < count; ++i) {
        float least = kInfinity;
        const std::size_t end = min<std::size_t>((i + 1) * per_group, visit.slot_count);
        for (std::size_t slot = i * per_group; slot < end; ++slot) least = min(least, minima[slot]);
        minima[i] = least;
      }
      for (std::size_t i = count; i % kWidth != 0; ++i) minima[i] = kInfinity;
    }
    const bool all = visit.slot_count == scan_.centers.panel_count;
    void* const out = all ? static_cast<void*>(groups) : minima;
    for (std::size_t first = 0; first < count; first += kWidth) {
      const Ints bits = Ints(root_down(load<Floats>(minima + first)));
      store(static_cast<std::byte*>(out) + first * sizeof(float),
            (bits & ~static_cast<int>(kStamps - 1)) | static_cast<int>(bounds_.stamp));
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
