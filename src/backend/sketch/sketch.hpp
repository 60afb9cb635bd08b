// Rough copies of some rows, on the host, for a search that only has to find good centres. What is
// computed from them is the same on every instruction set, thread count and budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/kernels/sketch_kernels.hpp"
#include "backend/device.hpp"
#include "core/buffer.hpp"
#include "core/typed_rows.hpp"
#include "core/workers.hpp"

namespace nucleate {

/// Some of the points, in a random order, so that any prefix is a sample of them.
struct Selection {
  MatrixView points;
  std::vector<std::size_t> rows;
  std::vector<float> weights;  ///< With a mean near 1; or none.

  float weight(std::size_t i) const { return weights.empty() ? 1 : weights[i]; }
};

class Sketch {
 public:
  enum class Form { codes, floats };
  static constexpr std::size_t kMostRows = std::size_t{1} << 31;

  struct Settings {
    Form form;
    Device device;
    std::size_t kept_bytes;       ///< For the first rows' records. The others are made each time.
    bool is_spherical = false;    ///< Then the rows are not moved or scaled.
    bool spans_all_rows = false;  ///< Whether to read every row first, so that all are in range.
    double total_weight = 1;  ///< Of the rows that the selection stands for, to report a loss by.
  };

  /// A worker's room for the records that are not kept.
  struct Spare {
    std::vector<float> values;
    std::vector<std::byte> records;
  };

  static bool suits_codes(std::size_t cols);
  /// For records, where the user has set no limit.
  static std::size_t default_bytes(MatrixView points);

  Sketch(const Selection& selection, const Settings& settings, Workers& workers);

  /// Makes the first `count` rows ready. Returns false if one is out of a float's range.
  bool extend(std::size_t count);
  std::size_t size() const { return size_; }
  std::size_t most_rows() const { return selection_.rows.size(); }

  const Settings& settings() const { return settings_; }
  const cpu::SketchKernels& kernels() const { return kernels_; }
  Workers& workers() const { return workers_; }
  std::size_t cols() const { return selection_.points.cols(); }
  /// The columns, padded as the kernels want.
  std::size_t width() const { return width_; }
  std::size_t record_bytes() const { return record_bytes_; }
  /// What the points' distances are multiplied by.
  double unit() const { return unit_; }
  /// About the weighted squared error of a row's record.
  double noise(std::size_t row) const;
  float weight(std::size_t row) const { return selection_.weight(row); }

  /// Valid until the worker asks for the same `slot` again.
  const std::byte* record(std::size_t row, std::size_t worker, std::size_t slot = 0) const {
    if (row < kept_rows_) return &records_[row * record_bytes_];
    std::byte* spare = &spares_[worker].records[slot * record_bytes_];
    encode(selection_.points, selection_.rows[row], worker, spare);
    return spare;
  }
  std::size_t slots() const { return kept_rows_ < most_rows() ? spare_slots() : most_rows(); }
  void prefetch(std::size_t row) const {
    if (row >= kept_rows_) return prefetch_row(selection_.points, selection_.rows[row]);
    prefetch_start(&records_[row * record_bytes_], record_bytes_);
  }

  /// A row of any matrix in the points' units and type.
  void encode(MatrixView matrix, std::size_t row, std::size_t worker, std::byte* record) const;
  /// A sum of records, times `scale`.
  void encode_sum(const double* sum, double scale, std::size_t worker, std::byte* record) const;

 private:
  std::size_t spare_slots() const { return settings_.form == Form::codes ? 240 : 60; }
  void choose_frame();
  /// Of the new rows up to `count`: about as they lie, if that matters; else empty.
  std::vector<std::uint32_t> reading_order(std::size_t count) const;

  const Selection& selection_;
  Settings settings_;
  const cpu::SketchKernels& kernels_;
  Workers& workers_;
  std::size_t width_;
  std::size_t record_bytes_;
  std::size_t kept_rows_;
  std::size_t size_ = 0;
  Matrix origin_;
  double unit_ = 1;
  Buffer<std::byte> records_;
  mutable std::vector<Spare> spares_;
};

}  // namespace nucleate
