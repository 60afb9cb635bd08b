// Distances between rows are symmetric, and a search sweeps them several times. Where they are
// dear, each tile of bounds is computed once, and kept for both its directions.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <vector>

#include "backend/cpu/medoids/block_screen.hpp"
#include "backend/cpu/medoids/pair_scanner.hpp"

namespace nucleate::cpu {

class TileMemo {
 public:
  /// `rows` lists all of them, in blocks of `kKeptSide`. Bounds near `typical` keep their
  /// precision.
  TileMemo(Indices rows, float typical, RowScreen& screen, MemoryBudget::Lease lease);

  static std::size_t bytes(std::size_t rows);

  Indices rows() const { return rows_; }
  /// Which block this is, if it is one.
  std::optional<std::size_t> find(Indices block) const;
  /// The bounds for the clients of one block at the sites of another, which `own` screens. They
  /// last until the worker's next tile. Workers may call it at once.
  Tile tile(std::size_t clients, std::size_t sites, BlockScreen& own, std::size_t worker);

 private:
  enum class State : std::uint8_t { empty, claimed, clients_are_lower, clients_are_higher };

  Indices rows_;
  float least_;
  RowScreen& screen_;
  MemoryBudget::Lease lease_;
  std::vector<Index> positions_;
  std::vector<std::atomic<State>> states_;
  Buffer<std::uint16_t> tiles_;
};

}  // namespace nucleate::cpu
