#include "backend/sketch/targets.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>

#include "core/arithmetic.hpp"

namespace nucleate {
namespace {

using cpu::kPanelWidth;

constexpr Lead kNoLead{std::numeric_limits<float>::infinity(), -1};

/// Keeps the least of both sorted lists in `kept`.
void merge_leads(std::span<Lead> kept, const Lead* found) {
  for (std::size_t i = 0; i < kept.size() && found[i].key < kept.back().key; ++i) {
    std::size_t rank = kept.size() - 1;
    for (; rank > 0 && found[i].key < kept[rank - 1].key; --rank) kept[rank] = kept[rank - 1];
    kept[rank] = found[i];
  }
}

}  // namespace

Targets::Targets(const Sketch& sketch, std::size_t count)
    : sketch_(sketch),
      panel_bytes_(sketch.kernels().panel_bytes(sketch.cols())),
      records_(count * sketch.record_bytes()),
      handicaps_(count),
      place_of_(count),
      desks_(2 * sketch.workers().count()) {}

void Targets::regroup() {
  const std::size_t cell_count = hubs_ ? hubs_->count() : 1;
  std::vector<std::size_t> cell_of(count());
  if (hubs_) {
    const std::size_t cycles = cell_count * (sketch_.cols() / 64 + 1) + 30;
    sketch_.workers().for_ranges({count(), cycles, 1024}, [&](Range range) {
      Desk& desk = desks_[2 * range.worker];
      desk.records.resize(range.size());
      for (std::size_t i = 0; i < range.size(); ++i) desk.records[i] = record(range.begin + i);
      desk.own_places.assign(range.size(), -1);
      hubs_->score(desk, 0, 1);
      for (std::size_t i = 0; i < range.size(); ++i) cell_of[range.begin + i] = desk.leads[i].place;
    });
  }
  std::vector<std::size_t> ends(cell_count);
  for (const std::size_t cell : cell_of) ++ends[cell];
  cell_of_panel_.clear();
  cell_panels_.assign(1, 0);
  for (std::uint32_t cell = 0; cell < cell_count; ++cell) {
    cell_of_panel_.insert(cell_of_panel_.end(), ceil_div(ends[cell], kPanelWidth), cell);
    ends[cell] = cell_panels_.back() * kPanelWidth;
    cell_panels_.push_back(cell_of_panel_.size());
  }
  const std::size_t panels = cell_of_panel_.size();
  at_place_.assign(panels * kPanelWidth, -1);
  for (std::size_t target = 0; target < count(); ++target) {
    place_of_[target] = static_cast<std::int32_t>(ends[cell_of[target]]++);
    at_place_[place_of_[target]] = static_cast<std::int32_t>(target);
  }
  stale_lanes_.assign(panels, 0);
  if (panels_.empty())
    panels_ = Buffer<std::byte>((count() / kPanelWidth + cell_count) * panel_bytes_);
  sketch_.workers().for_ranges({panels, panel_bytes_}, [&](Range range) {
    for (std::size_t panel = range.begin; panel < range.end; ++panel) {
      if (at_place_[(panel + 1) * kPanelWidth - 1] < 0) {
        std::memset(&panels_[panel * panel_bytes_], 0, panel_bytes_);
      }
      pack(panel, (1U << kPanelWidth) - 1);
    }
  });
}

void Targets::publish(RowList targets) {
  if (panels_.empty()) return regroup();
  std::vector<std::size_t> panels;
  for (const std::size_t target : targets) {
    const std::size_t panel = place_of_[target] / kPanelWidth;
    if (stale_lanes_[panel] == 0) panels.push_back(panel);
    stale_lanes_[panel] |= 1U << place_of_[target] % kPanelWidth;
  }
  sketch_.workers().for_ranges({panels.size(), panel_bytes_ / 4}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) pack(panels[i], stale_lanes_[panels[i]]);
  });
  for (const std::size_t panel : panels) stale_lanes_[panel] = 0;
}

void Targets::pack(std::size_t panel, unsigned lanes) {
  std::array<const std::byte*, kPanelWidth> records{};
  std::array<Handicap, kPanelWidth> handicaps;
  for (std::size_t lane = 0; lane < kPanelWidth; ++lane) {
    const std::int32_t target = at_place_[panel * kPanelWidth + lane];
    if (target < 0) break;
    records[lane] = record(target);
    handicaps[lane] = handicaps_[target];
  }
  sketch_.kernels().pack(records.data(), handicaps.data(), lanes, sketch_.cols(),
                         &panels_[panel * panel_bytes_]);
}

void Targets::score(Desk& desk, std::size_t cell, std::size_t depth) const {
  desk.leads.resize(desk.records.size() * depth);
  desk.own_distances.resize(desk.records.size());
  sketch_.kernels().score({sketch_.cols(), desk.records.size(), desk.records.data(),
                           desk.own_places.data(), panels_.data(), cell_panels_[cell],
                           cell_panels_[cell + 1], depth, desk.leads.data(),
                           desk.own_distances.data()});
}

void Targets::match(RowList rows, const Question& question,
                    const std::function<void(Matches)>& sink) {
  const std::size_t met = hubs_ ? cells() + count() * question.probes / cells() : count();
  const std::size_t cycles = ceil_div(met, kPanelWidth) * (sketch_.record_bytes() / 6 + 4) + 40;
  // Cells need many rows at once, to share the loading of each.
  const std::size_t chunk = std::min(sketch_.slots(), hubs_ ? 4096 : std::size_t{240});
  const std::size_t least = hubs_ ? std::min(chunk, ceil_div(rows.size(), desks_.size())) : 20;
  if (rows.empty()) return;
  const Loop loop{ceil_div(rows.size(), least), least * cycles,
                  std::max<std::size_t>(chunk / least, 1)};
  sketch_.workers().for_ranges(loop, [&](Range range) {
    const RowList own = rows.subspan(
        range.begin * least, std::min(range.size() * least, rows.size() - range.begin * least));
    Desk& desk = desks_[2 * range.worker];
    desk.records.resize(own.size());
    desk.own_places.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      desk.records[i] = sketch_.record(own[i], range.worker, i);
      const std::int32_t label = question.labels == nullptr ? -1 : question.labels[own[i]];
      desk.own_places[i] = label < 0 ? -1 : place_of_[label];
    }
    if (hubs_) {
      match_by_cells(desk, desks_[2 * range.worker + 1], question);
      for (Lead& lead : desk.leads) lead.place = lead.place < 0 ? -1 : at_place_[lead.place];
    } else {
      score(desk, 0, question.depth);
    }
    sink({own, desk.own_distances.data(), desk.leads.data()});
  });
}

/// Sorts the desk's rows by the cells that they are to meet.
void Targets::list_visitors(Desk& desk, Desk& visit, std::size_t probes) const {
  const std::size_t rows = desk.records.size();
  const auto own_cell = [&](std::size_t row) {
    const std::int32_t place = desk.own_places[row];
    return place < 0 ? -1 : static_cast<std::int32_t>(cell_of_panel_[place / kPanelWidth]);
  };
  visit.records = desk.records;
  visit.own_places.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) visit.own_places[row] = own_cell(row);
  hubs_->score(visit, 0, probes);
  for (std::size_t row = 0; row < rows; ++row) {
    if (visit.own_places[row] >= 0)
      visit.leads[(row + 1) * probes - 1].place = visit.own_places[row];
  }
  desk.cell_ends.assign(cells() + 1, 0);
  for (const Lead& route : visit.leads) {
    if (route.place >= 0) ++desk.cell_ends[route.place + 1];
  }
  std::partial_sum(desk.cell_ends.begin(), desk.cell_ends.end(), desk.cell_ends.begin());
  desk.visitors.resize(desk.cell_ends.back());
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (const Lead& route : std::span(&visit.leads[row * probes], probes)) {
      if (route.place >= 0) desk.visitors[desk.cell_ends[route.place]++] = row;
    }
  }
}

void Targets::match_by_cells(Desk& desk, Desk& visit, const Question& question) const {
  list_visitors(desk, visit, std::min(question.probes, kMostLeads));
  const std::size_t depth = question.depth;
  desk.leads.assign(desk.records.size() * depth, kNoLead);
  desk.own_distances.resize(desk.records.size());
  for (std::size_t cell = 0, first = 0; cell < cells(); first = desk.cell_ends[cell++]) {
    const RowList visitors = RowList(desk.visitors).subspan(first, desk.cell_ends[cell] - first);
    if (visitors.empty()) continue;
    visit.records.resize(visitors.size());
    visit.own_places.resize(visitors.size());
    visit.own_distances.resize(visitors.size());
    for (std::size_t i = 0; i < visitors.size(); ++i) {
      visit.records[i] = desk.records[visitors[i]];
      visit.own_places[i] = desk.own_places[visitors[i]];
      visit.own_distances[i] = desk.own_distances[visitors[i]];
    }
    score(visit, cell, depth);
    for (std::size_t i = 0; i < visitors.size(); ++i) {
      desk.own_distances[visitors[i]] = visit.own_distances[i];
      merge_leads({&desk.leads[visitors[i] * depth], depth}, &visit.leads[i * depth]);
    }
  }
}

}  // namespace nucleate
