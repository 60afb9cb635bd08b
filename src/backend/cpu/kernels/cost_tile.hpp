// Lower bounds on the costs between some rows and some panels of sites. docs/screening.md proves
// them.
#pragma once

#include NUCLEATE_SET_HEADER
#include "backend/cpu/kernels/code_screen.hpp"
#include "backend/cpu/kernels/cost_kernels.hpp"
#include "backend/cpu/kernels/float_screen.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

using PanelFloats = Vec<float, kPanelVectorBytes / sizeof(float)>;
inline constexpr std::size_t kPanelVectors = kPanelWidth / kLanes<PanelFloats>;

/// At most the root, or 1e-15 where that is larger: every row's slack covers it.
NUCLEATE_INLINE PanelFloats rough_root(PanelFloats square) {
  square = max(square, splat<PanelFloats>(1e-30F));
#ifdef __AVX2__
  // An estimate and one of Newton's steps, which errs downwards, are quicker than the root.
  PanelFloats inverse;
  NUCLEATE_UNROLL
  for (std::size_t at = 0; at < sizeof square; at += sizeof(__m256)) {
    store(reinterpret_cast<std::byte*>(&inverse) + at,
          _mm256_rsqrt_ps(load<__m256>(reinterpret_cast<const std::byte*>(&square) + at)));
  }
  const PanelFloats root = square * inverse;
  return root * (1.5F * kDown - 0.5F * root * inverse);
#else
  return sqrt(square) * kDown;
#endif
}

/// Euclidean distances, from one of the k-means screens.
template <class Screen>
class EuclideanBounds {
 public:
  static constexpr std::size_t kTileRows = Screen::kTileRows;

  explicit EuclideanBounds(const Tile& tile) : tile_(tile), scan_{.space = tile.space} {}

  template <std::size_t Rows>
  NUCLEATE_INLINE void measure(const void* const* rows, const std::byte* panel,
                               PanelFloats (&squares)[Rows][kPanelVectors]) const {
    Screen(scan_).score(rows, panel, squares);
  }

  NUCLEATE_INLINE PanelFloats finish(PanelFloats square, PanelFloats slack) const {
    const PanelFloats distance = max(rough_root(square) - slack, PanelFloats{});
    if (tile_.curve == Curve::straight) return distance;
    if (tile_.curve == Curve::square) return distance * distance;
    // The start of the series for the arc over a chord, whose terms are all positive.
    const PanelFloats chord = distance * (1 / tile_.radius);
    const PanelFloats x = chord * chord;
    return distance * (kDown + x * (1.F / 24 + x * (3.F / 640 + x * (5.F / 7168))));
  }

 private:
  const Tile& tile_;
  Scan<float> scan_;
};

/// The other comparisons, column by column.
template <Comparison kComparison>
class ColumnBounds {
  using Words = Vec<std::uint32_t, kLanes<PanelFloats>>;
  static constexpr bool kCounts = kComparison == Comparison::capped;

 public:
  static constexpr std::size_t kTileRows = kAccumulators / kPanelVectors / (kCounts ? 2 : 1);

  explicit ColumnBounds(const Tile& tile) : space_(tile.space) {}

  template <std::size_t Rows>
  NUCLEATE_INLINE void measure(const void* const* rows, const std::byte* panel,
                               PanelFloats (&sums)[Rows][kPanelVectors]) const {
    PanelFloats counts[Rows][kPanelVectors] = {};
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kPanelVectors; ++i) {
      sums[i / kPanelVectors][i % kPanelVectors] = PanelFloats{};
    }
    for (std::size_t col = 0; col < space_.cols; ++col, panel += kPanelWidth * sizeof(float)) {
      NUCLEATE_UNROLL
      for (std::size_t i = 0; i < Rows * kPanelVectors; ++i) {
        const std::size_t r = i / kPanelVectors;
        const std::size_t v = i % kPanelVectors;
        const auto word = load<std::uint32_t>(static_cast<const float*>(rows[r]) + col);
        add(Words{} + word, load<Words>(panel + v * sizeof(Words)), sums[r][v], counts[r][v]);
      }
    }
    NUCLEATE_UNROLL
    for (std::size_t i = 0; kCounts && i < Rows * kPanelVectors; ++i) {
      const std::size_t r = i / kPanelVectors;
      const std::size_t v = i % kPanelVectors;
      sums[r][v] /= max(counts[r][v], splat<PanelFloats>(1));
    }
  }

  NUCLEATE_INLINE PanelFloats finish(PanelFloats sum, PanelFloats slack) const {
    if constexpr (kComparison == Comparison::bits) {
      const PanelFloats shared = convert<float>(Vec<std::int32_t, kLanes<Words>>(sum));
      const PanelFloats apart = (slack - 2 * shared) / max(slack - shared, splat<PanelFloats>(1));
      return slack < 0x1p24F ? apart * kDown : PanelFloats{};  // Larger counts are rounded.
    }
    return max(sum * space_.serial.down - slack, PanelFloats{});
  }

 private:
  NUCLEATE_INLINE static void add(Words a, Words b, PanelFloats& sum, PanelFloats& count) {
    const auto size = PanelFloats(Words(PanelFloats(a) - PanelFloats(b)) & 0x7fffffffU);
    const auto one = splat<PanelFloats>(1);
    if constexpr (kComparison == Comparison::absolutes) {
      sum += size;
    } else if constexpr (kComparison == Comparison::largest) {
      sum = max(sum, size);
    } else if constexpr (kComparison == Comparison::mismatches) {
      sum += PanelFloats(Words(PanelFloats(a) != PanelFloats(b)) & Words(one));
    } else if constexpr (kComparison == Comparison::capped) {
      const auto present = Words(size >= 0);
      sum += PanelFloats(Words(min(size, one)) & present);
      count += PanelFloats(Words(one) & present);
    } else {
      Words bits = a & b;
      bits -= bits >> 1 & 0x55555555U;
      bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
      sum = PanelFloats(Words(sum) + (((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24));
    }
  }

  Space<float> space_;
};

template <std::size_t Rows, class Measure>
NUCLEATE_INLINE void bound_rows(const Tile& tile, const Measure& measure, std::size_t panel,
                                std::size_t row) {
  for (; row + Rows <= tile.row_count; row += Rows) {
    PanelFloats sums[Rows][kPanelVectors];
    measure.measure(tile.rows + row, tile.panels + panel * tile.panel_bytes, sums);
    NUCLEATE_UNROLL
    for (std::size_t i = 0; i < Rows * kPanelVectors; ++i) {
      const std::size_t r = i / kPanelVectors;
      const std::size_t place = panel * kPanelWidth + i % kPanelVectors * kLanes<PanelFloats>;
      const PanelFloats slack =
          load<PanelFloats>(tile.site_slack + place) + tile.row_slack[row + r];
      store(tile.bounds + (row + r) * tile.stride + place,
            measure.finish(sums[r][i % kPanelVectors], slack));
    }
  }
  if constexpr (Rows > 1) bound_rows<1>(tile, measure, panel, row);
}

template <class Measure>
void bound_panels(const Tile& shared_tile) {
  const Tile tile = shared_tile;  // A copy, which the stores cannot alias.
  const Measure measure(tile);
  for (std::size_t panel = 0; panel < tile.panel_count; ++panel) {
    bound_rows<Measure::kTileRows>(tile, measure, panel, 0);
  }
}

template <class SetDot>
void bound_tile(const Tile& tile) {
  switch (tile.comparison) {
    case Comparison::codes:
      if constexpr (!std::is_void_v<SetDot>) {
        bound_panels<EuclideanBounds<CodeScreen<SetDot, float>>>(tile);
      }
      return;
    case Comparison::squares:
      return bound_panels<EuclideanBounds<FloatScreen<float>>>(tile);
    case Comparison::absolutes:
      return bound_panels<ColumnBounds<Comparison::absolutes>>(tile);
    case Comparison::largest:
      return bound_panels<ColumnBounds<Comparison::largest>>(tile);
    case Comparison::capped:
      return bound_panels<ColumnBounds<Comparison::capped>>(tile);
    case Comparison::mismatches:
      return bound_panels<ColumnBounds<Comparison::mismatches>>(tile);
    case Comparison::bits:
      return bound_panels<ColumnBounds<Comparison::bits>>(tile);
  }
}

}  // namespace nucleate::cpu::NUCLEATE_SET
