// The table of functions that one instruction set provides, and the plain data that they take.
//
// The files in this folder are compiled once per set, each time into that set's own namespace.
// They call no inline function from outside it, the standard library's included: the linker keeps
// one copy of such a function, and might pick one that other processors cannot run. A test checks
// the object files for this. docs/screening.md proves the bounds that the kernels rely on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/fixed_grid.hpp"
#include "core/limits.hpp"
#include "core/magnitudes.hpp"
#include "core/mass.hpp"

namespace nucleate::cpu {

/// Centres are scored in panels of this many, stored column by column.
inline constexpr std::size_t kPanelWidth = 16;
/// Arrays of floats that kernels read by whole vectors are padded to a multiple of this.
inline constexpr std::size_t kFloatPadding = 8;

/// Beyond this, a sum of products of codes could overflow 32 bits.
inline constexpr std::size_t kMaxEncodedCols = 1 << 16;

/// Lower bounds on squared distances stop here, and upper bounds beyond it become infinite.
inline constexpr float kHuge = 1e37F;
/// Factors that push a bound outward, past the rounding of a few operations.
inline constexpr float kDown = 1 - 0x1p-20F;
inline constexpr float kUp = 1 + 0x1p-20F;

/// A stored lower bound keeps, in its lowest bits, the stamp of the pass that wrote it.
inline constexpr std::uint32_t kStamps = 32;

/// How far a computed sum of squares s can be from the truth: s * down - tiny <= true value, and
/// true value <= (that + tiny) * widen + tiny.
struct Rounding {
  float down;
  float widen;
  float tiny;
};

/// What kernels need to know about a data set's columns. All bounds are floats, on distances
/// multiplied by `unit`: a power of two that brings doubles into their range.
template <class T>
struct Space {
  std::size_t cols;
  T unit;
  Rounding serial;    ///< For sums taken column by column.
  Rounding parallel;  ///< For sums spread over the lanes of several vectors.
  const T* origin;    ///< Subtracted before encoding.
};

template <class T>
struct RowBlock {
  const T* values;  ///< Of the block's first row.
  std::size_t stride;
  std::size_t count;
};

enum class Method {
  pairs,          ///< Columns across the lanes of a vector: for few rows, or few long centres.
  lanes,          ///< Rows across the lanes of a vector: for few centres with few columns.
  product_lanes,  ///< Likewise, with a product first: for more of both.
  float_panels,   ///< Panels of centres, by direct differences.
  code_panels,    ///< Panels of centres, by a product of 8-bit codes.
};

static constexpr bool uses_panels(Method method) {
  return method == Method::float_panels || method == Method::code_panels;
}

/// `Method::product_lanes` keeps a centre's number in the low bits of its score.
inline constexpr std::size_t kMaxProductCenters = 2047;
inline constexpr std::size_t kMaxCountedCenters = 64;
/// The most rows that it scores at once.
inline constexpr std::size_t kMaxTileRows = 32;

template <class T>
struct Centers {
  const T* values;
  std::size_t count;
  // For the panel methods only; `product_lanes` has its own form of panels, in the order of index.
  const std::int32_t* at_position;  ///< -1 where the last panel is padded.
  const std::int32_t* position_of;
  const std::byte* panels;
  std::size_t panel_count;
  std::size_t panel_bytes;
};

/// The codes of a block's rows, for `Method::code_panels`.
struct RowCodes {
  std::byte* cache;  ///< Null if they are not kept.
  bool filled;
  std::size_t row_bytes;
};

/// Bounds from the last pass that looked at a row. Distances here are not squared.
struct RowBound {
  float upper;  ///< To the row's own centre.
  float guess;  ///< The likely value of that distance.
};

/// The bounds of a block's rows, and how far the centres have drifted since each stamp.
struct Bounds {
  std::uint32_t* margins;  ///< Stamped: by how much every other centre is farther. Null if none.
  RowBound* own;           ///< As of the margin's stamp. Null without groups.
  std::uint32_t* groups;   ///< Stamped: to the other centres of each group. Null if none.
  std::size_t group_count;
  std::size_t group_stride;
  std::size_t panels_per_group;
  std::size_t center_count;
  const float* center_drift;  ///< [stamp][centre]
  const float* margin_drift;  ///< [stamp][centre]: its own drift plus the largest other one.
  const float* group_drift;   ///< [stamp][group]: the largest in the group.
  std::uint32_t stamp;        ///< Of this pass.
  bool valid;                 ///< False until a pass has written them.
};

/// A row to be scored against a panel. A slot holds the sixteen scores, and their minimum. Requests
/// are small, so that the ends of all the panels' lists stay in the nearest cache.
struct Request {
  std::uint32_t visit : 8;
  std::uint32_t slot : 24;
};

inline constexpr std::size_t kMaxVisits = 240;
/// Rows whose groups' bounds are read together.
inline constexpr std::size_t kRowsInFlight = 16;

/// A row whose slots are waiting to be scored and settled.
struct Visit {
  const void* operand;  ///< Its values or its codes.
  std::uint32_t row;
  std::uint32_t first_slot;
  std::uint32_t slot_count;
  std::int32_t own_slot;  ///< Among its slots, the one with its present centre, or -1.
  float own_low;          ///< Bounds on the squared distance to that centre.
  float own_high;
  float unscored;  ///< A lower bound on the distance to centres in no slot.
  bool own_refined;
};

struct Change {
  std::uint32_t row;
  std::int32_t from;
};

/// One worker's memory. `Workspace` has the sizes.
struct Scratch {
  std::size_t max_visits;
  std::size_t max_slots;
  Visit* visits;
  Request* full_requests;   ///< Rows that need every panel.
  Request* panel_requests;  ///< [panel][max_visits]
  Request** request_ends;
  float* scores;
  float* minima;
  std::uint32_t* slot_panels;
  float* group_values;
  std::byte* codes;
  float* centered;
  std::byte* transposed;
  std::uint32_t* active;
  Change* changes;
};

/// For a block that is read on demand: a kernel asks for each row before it uses the values.
struct Supplier {
  void (*supply)(void* context, std::uint32_t row);  ///< Null if there is no need to.
  void* context;
};

static inline void ask_for(const Supplier& supplier, std::uint32_t row) {
  if (supplier.supply != nullptr) supplier.supply(supplier.context, row);
}

template <class T>
struct Scan {
  Method method;
  Space<T> space;
  RowBlock<T> rows;
  RowCodes codes;
  Centers<T> centers;
  Scratch scratch;
  Supplier supplier;
};

/// A block's part in seeding. With `gains`, the centres are candidates, scored on the block's part
/// of a sample; without, they are new seeds for all its rows.
struct SeedState {
  double* distances;
  std::uint64_t* gains;
  const SampledRow* sample;
  std::size_t sample_size;
  std::size_t first_row;  ///< Of the block.
  // For `product_lanes` over all rows: tiles that are kept, and whether each is filled; or null.
  float* tiles;
  std::uint8_t* has_tile;
};

/// For each row of a block, its `top` nearest centres and their Euclidean distances.
struct Ranks {
  std::size_t top;
  std::int32_t* labels;
  double* distances;
  bool measures_all = false;  ///< Of at most `kMaxCountedCenters`, with no screen.
};

/// A tile of a fit's rows that were in one cluster, for `Method::product_lanes`.
struct Cohort {
  std::size_t size;  ///< The tile has room for twice `Kernels::lanes`.
  const std::uint32_t* rows;
  std::int32_t* labels;
  float* tile;
  float* gaps;  ///< By centre: at most how much farther it is, from any row, than that row's own.
  // For a pass.
  const float* drift;  ///< By centre: more than its move since the last pass.
  Change* changes;
  // These have room for every centre and `kFloatPadding` more.
  std::uint32_t* contenders;
  std::uint32_t* close;
  float* excess;
  float* scores;  ///< [contender][row]
};

struct Tally {
  std::size_t changes;  ///< Listed in the scratch.
  std::size_t slots;
  std::size_t doubts;  ///< Distances computed only because a score was too coarse.
};

template <class T>
struct TypedKernels {
  /// Brings the block's labels (-1 if new) and bounds up to date.
  Tally (*assign)(const Scan<T>&, const Bounds&, std::int32_t* labels);
  /// Applies the drift to the block's bounds, and gives them all stamp 0.
  void (*restamp)(const Bounds&, const std::int32_t* labels, std::size_t rows, bool regroup);
  /// Returns whether products can be used for all its rows.
  bool (*fill_cohort)(const Scan<T>&, const Cohort&);
  /// Brings its labels and gaps up to date. Returns how many changes it has listed, by place.
  std::size_t (*assign_cohort)(const Scan<T>&, const Cohort&);
  /// Needs a panel method, or `product_lanes`.
  Tally (*score_seeds)(const Scan<T>&, const SeedState&);
  /// Needs a panel method.
  void (*rank)(const Scan<T>&, const Ranks&);
  /// Euclidean, row by row, as floats or doubles. Needs `pairs`, or float panels in the centres'
  /// own order.
  void (*all_distances)(const Scan<T>&, void* out, bool as_doubles);
  /// Rewrites one panel of `scan.centers`, at `out`.
  void (*pack_panel)(const Scan<T>&, std::size_t panel, std::byte* out);
  /// An upper bound on the distance, not squared.
  float (*distance_at_most)(const Space<T>&, const T* a, const T* b);
};

struct SparseValues {
  const std::int32_t* columns;
  const double* values;
  std::size_t size;
};

template <class T>
struct ExactKernels {
  /// Reference distances from row i to the centre `labels[i]`, or to centre 0 if that is null.
  void (*labelled_distances)(RowBlock<T>, std::size_t cols, const T* centers,
                             const std::int32_t* labels, double* out);
  void (*deposit_row)(const SumLayout&, double* record, const T* row, double weight);
  /// For each centre, the sum of x (x - 2c) over a row's entries, in their order. The centres lie
  /// column by column, `count` at a time: a multiple of `kFloatPadding`.
  void (*sparse_sums)(SparseValues row, const T* centers, std::size_t count, double* out);
};

struct CodeSizes {
  std::size_t row_bytes;
  std::size_t panel_bytes;
};

struct BoxKernels;
struct CostKernels;
struct SketchKernels;

struct Kernels {
  const char* name;
  std::size_t lanes;  ///< Floats in its widest vector.
  /// Null if the set has no 8-bit product.
  CodeSizes (*code_sizes)(std::size_t cols);
  TypedKernels<float> screen_floats;
  TypedKernels<double> screen_doubles;
  const ExactKernels<float>* exact_floats;
  const ExactKernels<double>* exact_doubles;
  const CostKernels* costs;  ///< For medoids.
  const SketchKernels& (*sketches)(bool as_codes);
  const BoxKernels& (*boxes)(std::size_t cols, bool holds_doubles);
};

template <class T>
static inline const ExactKernels<T>& exact_kernels(const Kernels& kernels) {
  if constexpr (sizeof(T) == sizeof(float)) {
    return *kernels.exact_floats;
  } else {
    return *kernels.exact_doubles;
  }
}

}  // namespace nucleate::cpu
