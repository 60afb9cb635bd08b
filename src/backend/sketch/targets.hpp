// Centres, as a sketch's rows are matched with them. Many centres are grouped in cells around hubs,
// and a row then meets only the cells of its nearest few hubs, and its own centre's.
#pragma once

#include <functional>
#include <memory>

#include "backend/sketch/sketch.hpp"

namespace nucleate {

using cpu::Handicap;
using cpu::Lead;
using RowList = std::span<const std::uint32_t>;

class Targets {
 public:
  static constexpr std::size_t kMostLeads = cpu::kPanelWidth;

  /// What some rows found. A lead's place is its target's number.
  struct Matches {
    RowList rows;
    const float* own_distances;
    const Lead* leads;  ///< [row][depth]
  };
  struct Question {
    const std::int32_t* labels;  ///< By row: the target to measure and leave out, or -1.
    std::size_t probes;          ///< Cells, if there are any.
    std::size_t depth = 1;
  };

  Targets(const Sketch& sketch, std::size_t count);

  std::size_t count() const { return handicaps_.size(); }
  std::size_t cells() const { return cell_panels_.size() - 1; }

  // Different targets may be written at the same time. Matches see them after `publish`.
  std::byte* record(std::size_t target) { return &records_[target * sketch_.record_bytes()]; }
  Handicap& handicap(std::size_t target) { return handicaps_[target]; }
  void publish(RowList targets);

  void set_hubs(std::shared_ptr<Targets> hubs) { hubs_ = std::move(hubs); }
  bool has_hubs() const { return hubs_ != nullptr; }
  /// Puts each target in the cell of its nearest hub, and publishes them all.
  void regroup();

  /// Calls `sink` on several threads at once.
  void match(RowList rows, const Question& question, const std::function<void(Matches)>& sink);

 private:
  /// One worker's lists for a chunk of rows.
  struct alignas(2 * kCacheLine) Desk {
    std::vector<const std::byte*> records;
    std::vector<std::int32_t> own_places;
    std::vector<float> own_distances;
    std::vector<Lead> leads;
    std::vector<std::uint32_t> cell_ends;
    std::vector<std::uint32_t> visitors;
  };

  void score(Desk& desk, std::size_t cell, std::size_t depth) const;
  void match_by_cells(Desk& desk, Desk& visit, const Question& question) const;
  void list_visitors(Desk& desk, Desk& visit, std::size_t probes) const;
  void pack(std::size_t panel, unsigned lanes);

  const Sketch& sketch_;
  std::size_t panel_bytes_;
  Buffer<std::byte> records_;
  std::vector<Handicap> handicaps_;
  std::shared_ptr<Targets> hubs_;

  std::vector<std::int32_t> place_of_;
  std::vector<std::int32_t> at_place_;    ///< -1 where a cell's last panel is padded.
  std::vector<std::size_t> cell_panels_;  ///< Each cell's first, and the end of the last.
  std::vector<std::uint32_t> cell_of_panel_;
  Buffer<std::byte> panels_;
  std::vector<unsigned> stale_lanes_;
  std::vector<Desk> desks_;
};

}  // namespace nucleate
