// What each kernel is given. Every pointer here is to the card's memory. The kernels themselves are
// in module/.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "backend/center_move.hpp"
#include "backend/leader.hpp"
#include "backend/standing.hpp"
#include "core/fixed_grid.hpp"
#include "core/metric_terms.hpp"

namespace nucleate::cuda {

/// The threads that share one item of a launch.
inline constexpr unsigned kThread = 1;
inline constexpr unsigned kWarp = 32;
inline constexpr unsigned kBlock = 256;

/// Up to this many columns, one thread measures a row by the reference's own steps.
inline constexpr std::size_t kFewCols = 8;

/// The type that atomic operations take.
using Counter = unsigned long long;

struct Rows {
  const void* values;
  std::size_t stride;
  std::size_t cols;
  bool is_wide;  ///< Doubles, or else floats.
};

/// Item i is `list[first + i]`, or without a list, `first + i`.
struct Picks {
  const std::uint32_t* list = nullptr;
  std::size_t first = 0;
};

/// A list that kernels append to, in no fixed order.
struct Collector {
  std::uint32_t* list;
  Counter* count;
};

/// Of a row's 8-bit codes, in the frame's units. One load brings the four that a score needs.
struct alignas(16) CodeInfo {
  float scale;
  float squares;
  float norm;      ///< Rounded up.
  float residual;  ///< Likewise; infinite if the row is too far away for floats.
  float coded_squares;
};

/// Codes are of (row - origin) * unit, where the unit is a power of two.
struct Frame {
  const double* origin;
  double unit;
};

/// The products of some rows' codes with those of some targets: centres, seeds or sites.
struct Products {
  const std::int32_t* values;  ///< [item][target's place]; null if there are none.
  std::size_t stride;
  const CodeInfo* row_infos;     ///< By row.
  const CodeInfo* target_infos;  ///< By place.
  double unit;
};

/// What Lloyd keeps for each row and cluster. All but the labels may be null.
struct Labelling {
  std::int32_t* labels;
  double* upper;  ///< On the distance to the row's own centre.
  double* lower;  ///< On that to any other.
  const double* weights;
  SumLayout layout;
  double* sums;               ///< A record for each cluster.
  std::uint32_t* is_changed;  ///< Since the host last took that record.
};

/// With `gains`, the centres are candidates and the rows are a sample; without, they are seeds.
struct Seeding {
  double* distances;            ///< By row.
  bool is_first;                ///< The distances are not set yet.
  const std::uint64_t* masses;  ///< By item.
  Counter* gains;
};

/// Item: a run of `kRun` values.
struct FindMagnitudes {
  static constexpr unsigned kThreads = kWarp;
  static constexpr std::size_t kRun = 4096;
  Rows rows;
  std::size_t count;
  Counter* smallest;  ///< The bits of a double.
  Counter* largest;
};

/// Item: a row to copy, in words of four bytes.
struct Gather {
  static constexpr unsigned kThreads = kWarp;
  const void* from;
  std::size_t stride;
  std::size_t words;
  Picks picks;
  void* to;
};

/// Item: a row.
struct Encode {
  static constexpr unsigned kThreads = kWarp;
  Rows rows;
  Picks picks;
  const double* factors;  ///< By row, as in `MetricRows`; or null.
  Frame frame;
  std::size_t depth;  ///< Codes for each row: the columns, then zeros.
  std::int8_t* codes;
  CodeInfo* infos;
};

/// Item: a row, which is listed if the centres' moves could have changed its label.
struct Triage {
  static constexpr unsigned kThreads = kThread;
  Labelling state;
  const double* drift;  ///< By centre; 0 only if it has not moved.
  double largest_drift;
  Collector active;
};

/// The three lowest scores in a share of the targets, as keys: a score's bits, with the target's
/// number within the share as the last eight.
struct alignas(16) Podium {
  static constexpr unsigned kPlaces = 3;
  static constexpr unsigned kPerSegment = 4;
  static constexpr std::size_t kLongestSegment = 256 * kPerSegment;
  std::int32_t keys[kPlaces];
};

/// The targets are cut into segments, and each segment is dealt out in pairs among its podiums.
struct Shortlists {
  Podium* podiums;  ///< [item][segment][share]
  std::size_t segments;
  std::size_t segment_size;
};

/// Item: `kRows` rows and a segment, whose podiums it fills. With a `Depth` of 0 it reads the
/// products. Otherwise it multiplies up to that many codes itself, and no product leaves its warp.
template <std::size_t Depth>
struct Nominate {
  static constexpr unsigned kThreads = kWarp;
  static constexpr std::size_t kRows = 32;
  Picks picks;
  std::size_t count;
  std::size_t target_count;
  Products products;
  Shortlists shortlists;
  const std::int8_t* row_codes;
  const std::int8_t* target_codes;
  std::size_t depth;
};

/// Rows to label from their shortlists. If the targets are a list, they are the centres that moved.
struct Ballot {
  Rows rows;
  Picks picks;
  Rows centers;
  Picks targets;
  std::size_t target_count;
  Products products;
  Shortlists shortlists;
  Labelling state;
  const double* drift;
  Collector contested;  ///< Items.
  Collector rescans;    ///< Rows that these targets, or these shortlists, leave in doubt.
};

/// Item: a row. It is contested unless the scores alone settle it and the sums stay as they are.
struct Decide : Ballot {
  static constexpr unsigned kThreads = kThread;
};

/// Item: a contested row, if there are that many.
struct Settle : Ballot {
  static constexpr unsigned kThreads = kWarp;
};

/// Item: a row.
struct ScoreSeeds {
  static constexpr unsigned kThreads = kWarp;
  Rows rows;
  Picks picks;
  Rows centers;
  std::size_t center_count;
  Products products;
  Seeding seeding;
};

/// Item: a row, which is measured against every centre. It is labelled if there are labels, and
/// else takes part in seeding.
struct Direct {
  static constexpr unsigned kThreads = kThread;
  Rows rows;
  Picks picks;
  const double* centers;
  std::size_t center_count;
  Labelling state;
  Seeding seeding;
};

/// Item: a group of a batch, or a run of a large one's rows.
struct DirectByGroup {
  static constexpr unsigned kThreads = kBlock;
  struct Group {
    Direct step;
    std::size_t begin;
    std::size_t end;
  };
  const Group* groups;
};

/// Item: a distance to write. Each row has one, to its labelled centre, or without labels
/// `center_count`.
template <unsigned Threads>
struct Measure {
  static constexpr unsigned kThreads = Threads;
  Rows rows;
  Rows centers;
  const std::int32_t* labels;
  std::size_t center_count;
  bool takes_root;
  void* out;
  bool is_out_wide;
};

/// Item: a cluster. If it has changed, its number and its record go to the next place in `out`.
struct TakeSums {
  static constexpr unsigned kThreads = kWarp;
  const double* sums;
  std::uint32_t* is_changed;
  std::size_t record_size;
  double* out;
  Counter* count;
};

/// A bound on a move, past the rounding and the underflow of the reference.
NUCLEATE_ANY_DEVICE inline double drift_of(double squares) {
  return std::sqrt(squares) * (1 + 0x1p-30) + 1e-150;
}

/// Item: a centre, which is about to be `next`. With `sums`, that is first set to its mean.
struct Follow {
  static constexpr unsigned kThreads = kWarp;
  Rows current;
  const void* previous;  ///< Null in the first pass.
  void* next;
  const double* sums;
  SumLayout layout;
  bool is_spherical;
  double* widened;  ///< A copy of `next`, unless this is null.
  double* drift;
  Collector moved;
  CenterMove* moves;
};

/// One side of a tile of costs.
struct CostSide {
  Rows rows;
  Picks picks;
  const double* factors;
  std::size_t count;
};

/// Item: one site and a run of `kRun` clients. Each pair gets a lower bound on its cost, which goes
/// to whichever of the outputs is not null. Inputs go by the client's place in the tile.
struct BoundCosts {
  static constexpr unsigned kThreads = kThread;
  static constexpr std::size_t kRun = 16;
  CostSide clients;
  CostSide sites;
  Metric metric;
  const double* column_factors;
  Products products;

  double* bounds;  ///< [client][site]

  const double* weights;
  double* sums;  ///< By site.

  const double* radii;
  Collector near_pairs;  ///< As client * sites + site.

  const Service* services;
  const double* ticks_per_cost;
  Counter* reliefs;  ///< The gains by site, then what is spared, as [slot][site].
};

/// Item: a client, whose `kLeaders` lowest bounds are written in order, with their sites.
struct FindLeaders {
  static constexpr unsigned kThreads = kWarp;
  static constexpr std::size_t kLeaders = 8;
  const double* bounds;
  std::size_t sites;
  Leader* leaders;
};

/// Item: a site.
struct BestProfit {
  static constexpr unsigned kThreads = kThread;
  const Counter* reliefs;
  std::size_t sites;
  const Ticks* removals;
  std::size_t slots;
  Ticks cheapest_removal;
  Ticks* profits;
};

using Kernel =
    std::variant<FindMagnitudes, Gather, Encode, Triage, Nominate<0>, Nominate<128>, Nominate<256>,
                 Decide, Settle, ScoreSeeds, Direct, DirectByGroup, Measure<kThread>,
                 Measure<kWarp>, TakeSums, Follow, BoundCosts, FindLeaders, BestProfit>;

}  // namespace nucleate::cuda
