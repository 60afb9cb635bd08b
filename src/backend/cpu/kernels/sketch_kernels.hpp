// Kernels for sketches: rough copies of rows, which a search for good centres works on. Nothing
// settles their results, so instead every instruction set takes the same steps and gets the same
// bits.
#pragma once

#include "backend/cpu/kernels/kernels.hpp"

namespace nucleate::cpu {

/// Arrays of floats or doubles that go with a record are padded with zeros to a multiple of this.
inline constexpr std::size_t kSketchPadding = 16;

/// A target's key is its squared distance times `factor`, plus `price`.
struct Handicap {
  float factor = 1;
  float price = 0;
};

struct Lead {
  float key;
  std::int32_t place;  ///< -1 if there is none.
};

/// Some rows against a run of panels.
struct Contest {
  std::size_t cols;
  std::size_t rows;
  const std::byte* const* records;
  const std::int32_t* own_places;  ///< Each takes no part, and -1 is no place.
  const std::byte* panels;
  std::size_t first_panel;
  std::size_t end_panel;
  /// Up to `kPanelWidth`. The first lead has the least key. The rest are each the least of another
  /// lane, so they may miss some that are better.
  std::size_t depth;
  Lead* leads;           ///< [row][depth]
  float* own_distances;  ///< Squared; written only if the own place is among the panels.
};

struct RecordSize {
  double squares;
  double noise;  ///< About the squared error of the record.
};

struct SketchKernels {
  std::size_t (*record_bytes)(std::size_t cols);
  std::size_t (*panel_bytes)(std::size_t cols);
  /// These write `(values - origin) * unit` to `spare`, then its record. The origin may be null.
  void (*record_floats)(const float* values, const float* origin, float unit, std::size_t cols,
                        float* spare, std::byte* record);
  void (*record_doubles)(const double* values, const double* origin, double unit, std::size_t cols,
                         float* spare, std::byte* record);
  RecordSize (*size_of)(const std::byte* record, std::size_t cols);
  float (*dot)(const std::byte* record, const float* direction, std::size_t cols);
  void (*add_to_floats)(const std::byte* record, float weight, float* sum, std::size_t cols);
  void (*add_to_doubles)(const std::byte* record, double weight, double* sum, std::size_t cols);
  double (*squares_of)(const double* sum, std::size_t cols);
  /// Writes the lanes whose bits are set. A null record never leads.
  void (*pack)(const std::byte* const* records, const Handicap* handicaps, unsigned lanes,
               std::size_t cols, std::byte* panel);
  void (*score)(const Contest&);
};

}  // namespace nucleate::cpu
