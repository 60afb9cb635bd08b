// Exact costs by whole tiles. A vector holds different pairs, so its width changes no result.
#include "backend/cpu/kernels/exact.hpp"
#include "backend/cpu/kernels/simd.hpp"
#include "core/reference_distance.hpp"

namespace nucleate::cpu::NUCLEATE_SET {
namespace {

using Doubles = Widest<double>;
constexpr std::size_t kStep = kLanes<Doubles>;

/// `kStep` clients against one panel of sites.
template <Term kTerm>
class PanelSums {
 public:
  /// Runs the reference's lanes one after another, in the order in which its tree joins them.
  NUCLEATE_INLINE PanelSums(const TermTile& tile, const double* clients, const double* sites) {
    Doubles pending[kReferenceLanes / 2][kCount];
    std::size_t depth = 0;
    std::size_t place = 0;
    for (std::size_t lane = 0; lane < tile.lanes; ++lane) {
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) sums_[i] = Doubles{};
      for (; place < tile.lane_ends[lane]; ++place) {
        add(clients + place * kTermPanel, sites + place * kTermPanel,
            kTerm == Term::capped ? tile.column_factors[place] : 0);
      }
      for (std::size_t joined = lane; joined % 2 == 1; joined /= 2) {
        --depth;
        NUCLEATE_UNROLL
        for (std::size_t i = 0; i < kCount; ++i) {
          sums_[i] = combine_terms<kTerm>(pending[depth][i], sums_[i]);
        }
      }
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) pending[depth][i] = sums_[i];
      ++depth;
    }
  }

  NUCLEATE_INLINE void write(const TermTile& tile, std::size_t first) const {
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::size_t at = first + i / kVectors * tile.stride + i % kVectors * kStep;
      store(tile.sums + at, tile.takes_roots ? sqrt(sums_[i]) : sums_[i]);
      if constexpr (has_counts(kTerm)) store(tile.counts + at, counts_[i]);
    }
  }

 private:
  static constexpr std::size_t kVectors = kTermPanel / kStep;
  static constexpr std::size_t kCount = kStep * kVectors;

  NUCLEATE_INLINE void add(const double* clients, const double* sites, double factor) {
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      add_term<kTerm>(splat<Doubles>(clients[i / kVectors]),
                      load<Doubles>(sites + i % kVectors * kStep), {nullptr, nullptr, 1, 1},
                      splat<Doubles>(factor), sums_[i], counts_[i]);
    }
  }

  Doubles sums_[kCount] = {};
  Doubles counts_[kCount] = {};
};

template <Term kTerm>
void sum_panels(const TermTile& shared_tile) {
  const TermTile tile = shared_tile;  // A copy, which the stores cannot alias.
  const std::size_t cols = tile.lane_ends[tile.lanes - 1];
  for (std::size_t site = 0; site < tile.site_count; site += kTermPanel) {
    for (std::size_t client = 0; client < tile.client_count; client += kStep) {
      const std::size_t in_panel = client % kTermPanel;
      PanelSums<kTerm>(tile, tile.clients + (client - in_panel) * cols + in_panel,
                       tile.sites + site * cols)
          .write(tile, client * tile.stride + site);
    }
  }
}

}  // namespace

void sum_tile(Term term, const TermTile& tile) {
  with_term(term, [&]<Term kTerm>(std::integral_constant<Term, kTerm>) {
    // The factors are in the panels already.
    sum_panels<kTerm == Term::scaled_squares ? Term::squares : kTerm>(tile);
  });
}

}  // namespace nucleate::cpu::NUCLEATE_SET
