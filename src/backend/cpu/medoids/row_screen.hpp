// Lower bounds on distances between rows, a tile at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "backend/cost_session.hpp"
#include "backend/cpu/medoids/row_embedding.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

/// Sites laid out for tiles.
struct PackedSites {
  std::size_t count = 0;
  std::size_t capacity_bytes = 0;
  Buffer<std::byte> panels;
  std::vector<float> slack;
};

class RowScreen {
 public:
  /// The most rows in a tile, and the most bounds.
  static constexpr std::size_t kTileRows = 64;
  static constexpr std::size_t kTileBounds = 16384;

  RowScreen(const RowSource& source, const Kernels& kernels, const CostJob& job, Workers& workers)
      : RowScreen(source, kernels, job, workers, RowEmbedding(source, *kernels.costs),
                  /*may_encode=*/true) {}
  /// One in the same unit that compares floats alone.
  RowScreen without_codes() const {
    return {source_, kernels_, job_, workers_, embedding_, /*may_encode=*/false};
  }

  /// What bounds are multiplied by.
  double unit() const { return embedding_.unit(); }
  /// For one bound, in sixteenths.
  std::size_t sixteenths_of_a_cycle() const;
  const CostKernels& kernels() const { return *kernels_.costs; }

  /// Keeps the clients in the form that tiles take, if that is worth it. Not during a loop of
  /// tiles.
  void prepare();
  /// Gives up 8-bit codes if the sums of some pairs' bounds and exact costs say they are too
  /// coarse.
  void review(double bounds, double costs);

  /// Lists the rows of a tile for which codes leave several distances in doubt, as they do within
  /// tight clusters. Returns how many there are.
  std::size_t find_coarse_rows(const Tile& tile, std::size_t sites, std::uint8_t* rows) const;

  /// By one worker, into its own memory.
  const PackedSites& pack(Indices sites, std::size_t worker);
  /// By all workers.
  PackedSites pack_all(Indices sites);

  /// Bounds for up to `kTileRows` clients at some panels of the sites. They last until the
  /// worker's next tile.
  Tile bound(Indices clients, const PackedSites& sites, std::size_t first_panel,
             std::size_t panel_count, std::size_t worker);
  Tile bound(Indices clients, const PackedSites& sites, std::size_t worker) {
    return bound(clients, sites, 0, sites.slack.size() / kPanelWidth, worker);
  }

  /// Where the worker's tiles lie, for one that comes from elsewhere.
  float* spare_bounds(std::size_t worker) { return desk(worker).bounds.data(); }

  static MemoryNeeds needs(std::size_t cols, std::size_t slots);

 private:
  struct Desk {
    Buffer<float> rows;  ///< A panel's worth, embedded.
    Buffer<float> centered;
    Buffer<std::byte> operands;
    Buffer<float> bounds;
    const void* tile_rows[kTileRows];
    float tile_slack[kTileRows];
    PackedSites sites;
  };

  RowScreen(const RowSource& source, const Kernels& kernels, const CostJob& job, Workers& workers,
            RowEmbedding embedding, bool may_encode);

  void choose(Comparison comparison);
  Desk& desk(std::size_t worker);
  /// Writes a row's slack, then its codes or its floats.
  void write_operand(const MetricRows& rows, Index row, Desk& desk, std::byte* out) const;
  void make_room(std::size_t count, PackedSites& packed) const;
  void pack_panel(Indices sites, std::size_t panel, Desk& desk, PackedSites& packed) const;

  const RowSource& source_;
  const Kernels& kernels_;
  const CostJob job_;
  Workers& workers_;
  RowEmbedding embedding_;
  std::vector<float> zeros_;
  std::vector<Index> column_order_;  ///< For codes.
  Space<float> space_;
  Comparison comparison_;
  std::size_t operand_bytes_;
  std::size_t panel_bytes_;
  MemoryBudget::Lease lease_;
  Buffer<std::byte> operands_;  ///< Of every client, if they fit.
  std::vector<Desk> desks_;
};

}  // namespace nucleate::cpu
