// The kernels for a tree of boxes, and the plain data that they take. They compute in float64 by
// the reference's own steps, so a leaf needs no screen and no settling.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu {

inline constexpr std::size_t kMaxTreeCols = 8;
/// A node's boxes lie across the lanes of a vector: the low ends of each column, then the high
/// ends.
inline constexpr std::size_t kFanOut = 8;
/// Kernels may read this far past a leaf in any array that is in the tree's order, and write back
/// what they read.
inline constexpr std::size_t kLeafOverrun = 32;

/// The most rows of a leaf that is labelled or summed in one call.
inline constexpr std::size_t kMaxLabelledRows = 256;

/// Some centres, in rising order.
struct Candidates {
  const double* centers;
  const std::int32_t* list;
  std::size_t count;
};

/// Rows that are adjacent in the tree's order, stored column by column.
struct Leaf {
  const void* values;
  std::size_t stride;
  std::size_t count;
  const std::uint32_t* rows;  ///< Their numbers in the input.
  std::size_t position;       ///< Of the first, in arrays that are in the tree's order.
};

/// In `masks`, each candidate gets a bit for every box where it matters.
struct BoxKernels {
  /// Keeps the candidates that may be nearest somewhere in a box. Returns the boxes that keep more
  /// than their leader.
  unsigned (*sift)(const double* boxes, Candidates, std::uint8_t* masks, std::int32_t* leaders);
  /// Keeps the candidates whose squared distance to a box is below its radius.
  void (*reach)(const double* boxes, const double* radii, Candidates, std::uint8_t* masks);

  /// Sets the labels to the nearest candidates. Returns how many changes it has listed.
  std::size_t (*label)(const Leaf&, Candidates, std::int32_t* labels, Change* changes);
  /// As `deposit_row`, for the rows labelled `cluster`. Both arrays go by place in the leaf, and
  /// are padded to `kFanOut` with other labels.
  void (*deposit_rows)(const Leaf&, const double* weights, const std::int32_t* labels,
                       std::int32_t cluster, const SumLayout&, double* record);
  /// Lowers the distances to those of the candidates, in both orders. Returns the largest.
  double (*lower)(const Leaf&, Candidates, double* distances, double* distances_by_row);
  /// Adds to each candidate's gain as `Session::gains` defines it.
  void (*gain)(const Leaf&, Candidates, const double* distances, const double* masses,
               std::uint64_t* gains);
};

}  // namespace nucleate::cpu
