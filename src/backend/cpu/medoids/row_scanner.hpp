#pragma once

#include <optional>
#include <vector>

#include "backend/cpu/medoids/anchors.hpp"
#include "backend/cpu/medoids/pair_scanner.hpp"
#include "backend/cpu/medoids/row_screen.hpp"
#include "backend/cpu/medoids/tile_memo.hpp"

namespace nucleate::cpu {

/// Scans pairs of rows by tiles of bounds: pruned, or kept, where either pays.
class RowScanner final : public PairScanner {
 public:
  RowScanner(const RowSource& source, RowScreen& screen, RowScreen& fine_screen,
             MemoryBudget& budget)
      : source_(source),
        screen_(screen),
        fine_screen_(fine_screen),
        budget_(budget),
        anchors_(source, screen) {}

  Anchors& anchors() { return anchors_; }

  const CostKernels& kernels() const override { return screen_.kernels(); }
  double unit() const override { return screen_.unit(); }
  float limit_for(double radius) const override;
  std::size_t widest_block() const override { return RowScreen::kTileRows; }
  std::size_t cycles(std::size_t pairs) const override {
    return pairs * screen_.sixteenths_of_a_cycle() / 16;
  }
  void arrange(std::span<Index> sites) const override { anchors_.arrange(sites); }
  void aim(Indices clients, const float* limits) override;
  void scan(Indices block, Share share, std::size_t worker, LineReader& reader) override;
  double expect_sweeps(Indices sites, std::size_t width, double times) override;
  void review(double bounds, double costs) override { screen_.review(bounds, costs); }

 private:
  /// Of the pairs of some of the blocks.
  double share_not_pruned(Indices sites, std::size_t width);

  const RowSource& source_;
  RowScreen& screen_;
  RowScreen& fine_screen_;
  MemoryBudget& budget_;
  Anchors anchors_;
  std::optional<TileMemo> memo_;
  std::vector<float> memo_limits_;  ///< In the memo's order, if all clients are aimed at.
};

}  // namespace nucleate::cpu
