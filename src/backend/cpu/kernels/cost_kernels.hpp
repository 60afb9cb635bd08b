// What one instruction set provides for medoids, and the plain data that it takes. The rules in
// kernels.hpp hold here too.
//
// A *bound* is a float that is at most a cost times the screen's unit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cpu/kernels/kernels.hpp"
#include "backend/swap_block.hpp"
#include "core/metric_terms.hpp"

namespace nucleate::cpu {

/// Rows become floats as (row - origin) * unit.
struct Frame {
  std::size_t cols;
  const double* origin;
  double unit;
};

/// Values are clamped here, which brings no two rows farther apart and keeps squares in range.
inline constexpr double kLargestEmbedded = 0x1p46;
static_assert(kLargestEmbedded * kLargestEmbedded * kMaxEncodedCols < kHuge / 64,
              "encode would give up");

/// How a tile compares rows of floats. Both rows' slack is subtracted.
enum class Comparison {
  codes,    ///< Euclidean, by 8-bit codes.
  squares,  ///< Euclidean, by direct differences.
  absolutes,
  largest,
  capped,  ///< The mean of the differences, each up to 1, that are not NaN.
  mismatches,
  bits,  ///< Jaccard, on words of 32 bits. In place of slack, the number of bits set.
};

/// What is made of a Euclidean distance.
enum class Curve { straight, square, arc };

struct Tile {
  Comparison comparison;
  Curve curve;
  float radius;  ///< Of the sphere, for `Curve::arc`.
  Space<float> space;
  const void* const* rows;
  const float* row_slack;
  std::size_t row_count;
  const std::byte* panels;
  const float* site_slack;
  std::size_t panel_count;
  std::size_t panel_bytes;
  float* bounds;  ///< Row by row, and whole panels wide.
  std::size_t stride;
};

/// A pair's code is its bound, with the site's place in its block in the lowest bits.
inline constexpr std::uint32_t kPlaceMask = 0xff;

/// Kernels append by whole vectors, so the arrays need `kFloatPadding` entries to spare.
struct PairList {
  std::uint32_t* clients;
  std::uint32_t* codes;
  std::size_t size;
};

/// Runs of bounds, or of stored costs, each either one client's or one site's.
struct Lines {
  const void* const* values;
  std::size_t count;
  std::size_t length;
  bool wide;    ///< Whether they are doubles.
  double unit;  ///< For doubles.
  /// The clients and their limits: one for each line, or for each place in a line.
  const std::uint32_t* clients;
  const float* limits;
  std::uint32_t first_place;  ///< Of the sites, which follow one another.
  std::size_t ahead;  ///< A client's line this much later is prefetched; `values` must list it.
};

/// A client's service in ticks, rounded up, and its ticks per bound, rounded down.
struct RoughService {
  float first;
  float second;
  float ticks_per_bound;
  std::uint32_t slot;
};

struct ReliefSums {
  const RoughService* services;
  /// For each slot, `width` sums of how far its clients' first costs exceed each site's, and then
  /// as many for their second costs.
  float* sums;
  std::size_t width;
};

/// Square tiles of this side are kept in 16 bits a bound: 5 of exponent and 11 of mantissa.
inline constexpr std::size_t kKeptSide = 64;

struct CostKernels {
  TermsFor terms_for;
  SumTile sum_tile;
  WeighSwaps weigh_swaps;
  /// Writes `row * factor` in the frame, padded to whole vectors. Returns its sum of magnitudes.
  float (*center_row)(const void* row, bool wide, double factor, const Frame&, float* out);
  // These two are null if the set has no 8-bit product.
  /// Rounds a row to codes, which then stand for it exactly. Returns at least how far that moved
  /// it. `buffer` is as long as the padded row.
  float (*encode_row)(const Space<float>&, const float* row, float* buffer, std::byte* out);
  /// Makes a panel of up to `kPanelWidth` encoded rows.
  void (*pack_codes)(const Space<float>&, const std::byte* const* rows, std::size_t count,
                     std::byte* out);

  void (*bound_tile)(const Tile&);

  // These append the pairs that are below their client's limit. They return the largest leading 32
  // bits of any value, which tell of negative values, NaNs and huge ones.
  std::uint32_t (*near_by_client)(const Lines&, PairList&);
  std::uint32_t (*near_by_site)(const Lines&, PairList&);

  // These add every pair to the sums, and return the same. `add_by_site` takes one panel's lines.
  std::uint32_t (*add_by_client)(const Lines&, const ReliefSums&);
  std::uint32_t (*add_by_site)(const Lines&, const ReliefSums&);

  // Bounds below `least`, a power of two, are kept as 0.
  void (*narrow_tile)(const float* bounds, float least, std::uint16_t* kept);
  void (*widen_tile)(const std::uint16_t* kept, float least, bool transposed, float* bounds);

  // These take a row of bounds, padded with infinities to whole panels.
  std::size_t (*place_of_least)(const float* bounds, std::size_t count);
  std::size_t (*places_at_most)(const float* bounds, std::size_t count, float limit,
                                std::uint32_t* places);
  /// Adds the tile's weighted rows to `sums`.
  void (*add_rows)(const Tile&, const float* weights, double* sums);
};

}  // namespace nucleate::cpu
