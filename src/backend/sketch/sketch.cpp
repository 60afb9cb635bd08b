#include "backend/sketch/sketch.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "backend/cpu/instruction_sets.hpp"
#include "core/arithmetic.hpp"
#include "core/memory_budget.hpp"
#include "core/sorting.hpp"
#include "core/typed_rows.hpp"
#include "core/validation.hpp"

namespace nucleate {
namespace {

const cpu::SketchKernels& kernels_for(Sketch::Form form, std::string_view instruction_set) {
  return cpu::kernels_named(instruction_set).sketches(form == Sketch::Form::codes);
}

}  // namespace

bool Sketch::suits_codes(std::size_t cols) { return cols >= 12 && cols <= cpu::kMaxEncodedCols; }

double Sketch::noise(std::size_t row) const {
  // The least part stands for underflow.
  return weight(row) * (kernels_.size_of(record(row, 0), cols()).noise + 1e-30);
}

std::size_t Sketch::default_bytes(MatrixView points) {
  // Narrow rows are little larger than their codes, and as quick to read.
  const bool is_narrow = stored_bytes_of(points) < sizeof(float);
  return is_narrow ? 2 * default_cache_bytes(points) : physical_memory() / 2;
}

Sketch::Sketch(const Selection& selection, const Settings& settings, Workers& workers)
    : selection_(selection),
      settings_(settings),
      kernels_(kernels_for(settings.form, settings.device.instruction_set)),
      workers_(workers),
      width_(round_up(cols(), cpu::kSketchPadding)),
      record_bytes_(kernels_.record_bytes(cols())),
      kept_rows_(std::min(most_rows(), settings.kept_bytes / record_bytes_)),
      origin_(selection.points.type(), 1, cols()),
      records_(kept_rows_ * record_bytes_),
      spares_(workers.count()) {
  for (Spare& spare : spares_) {
    spare.values.resize(width_ + 2 * kCacheLine / sizeof(float));  // Off the next one's lines.
    if (kept_rows_ < most_rows()) spare.records.resize(spare_slots() * record_bytes_);
  }
  if (!settings.is_spherical) choose_frame();
}

void Sketch::choose_frame() {
  std::vector<std::size_t> sample(std::min<std::size_t>(most_rows(), 128));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = selection_.rows[i * most_rows() / sample.size()];
  }
  with_element_type(origin_.type(), [&]<class T>(T) {
    std::vector<double> sums(cols());
    for (const std::size_t row : sample) {
      const T* values = fetch_row<T>(selection_.points, row);
      for (std::size_t col = 0; col < sums.size(); ++col) sums[col] += values[col];
    }
    T* origin = mutable_row_of<T>(origin_, 0);
    for (std::size_t col = 0; col < sums.size(); ++col) {
      origin[col] = static_cast<T>(sums[col] / static_cast<double>(sample.size()));
    }
    double reach = 0;
    for (const std::size_t row :
         std::span(sample).first(std::min<std::size_t>(sample.size(), 16))) {
      const T* values = fetch_row<T>(selection_.points, row);
      for (std::size_t col = 0; col < sums.size(); ++col) {
        reach = std::max(reach, std::abs(static_cast<double>(values[col]) - origin[col]));
      }
    }
    if (settings_.spans_all_rows) {
      const double largest = magnitudes_of(selection_.points, workers_).largest;
      reach = std::max(reach, largest * 0x1p-24);
      // Or a difference could overflow.
      if (largest > std::numeric_limits<T>::max() / 4) std::fill_n(origin, cols(), T{0});
    }
    constexpr int kMost = std::numeric_limits<T>::max_exponent - 8;
    if (reach > 0) unit_ = std::ldexp(1.0, -std::clamp(std::ilogb(reach), -kMost, kMost));
  });
}

std::vector<std::uint32_t> Sketch::reading_order(std::size_t count) const {
  if (!favours_runs(selection_.points)) return {};
  std::vector<std::uint32_t> order(count - size_);
  const std::size_t rows_each =
      std::max<std::size_t>(4 * selection_.points.rows() / (order.size() + 1), 16);
  std::vector<std::uint32_t> ends;
  sort_into_buckets(
      order.size(), selection_.points.rows() / rows_each + 1,
      [&](std::size_t i) { return selection_.rows[size_ + i] / rows_each; },
      [&](std::size_t i, std::uint32_t place) { order[place] = static_cast<std::uint32_t>(i); },
      ends, workers_);
  return order;
}

bool Sketch::extend(std::size_t count) {
  const MatrixView points = selection_.points;
  const std::size_t row_bytes = points.cols() * size_of(points.type());
  const std::size_t ahead = std::max<std::size_t>(1024 / std::max(row_bytes, kCacheLine), 1);
  const std::vector<std::uint32_t> order = reading_order(count);
  const auto row_at = [&](std::size_t i) { return size_ + (order.empty() ? i : order[i]); };
  std::atomic<bool> is_in_range = true;
  workers_.for_ranges({count - size_, cols() + 60}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t row = row_at(i);
      if (i + ahead < range.end) prefetch_row(points, selection_.rows[row_at(i + ahead)]);
      if (row < kept_rows_) {
        encode(points, selection_.rows[row], range.worker, &records_[row * record_bytes_]);
      }
      if (!(kernels_.size_of(record(row, range.worker), cols()).squares < 1e24))
        is_in_range = false;
    }
  });
  size_ = count;
  return is_in_range;
}

void Sketch::encode(MatrixView matrix, std::size_t row, std::size_t worker,
                    std::byte* record) const {
  float* spare = spares_[worker].values.data();
  if (matrix.type() == ElementType::float32) {
    kernels_.record_floats(fetch_row<float>(matrix, row), row_of<float>(origin_, 0),
                           static_cast<float>(unit_), cols(), spare, record);
  } else {
    kernels_.record_doubles(fetch_row<double>(matrix, row), row_of<double>(origin_, 0), unit_,
                            cols(), spare, record);
  }
}

void Sketch::encode_sum(const double* sum, double scale, std::size_t worker,
                        std::byte* record) const {
  kernels_.record_doubles(sum, nullptr, scale, cols(), spares_[worker].values.data(), record);
}

}  // namespace nucleate
