#include "backend/ascend/npu_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/typed_rows.hpp"

namespace nucleate::ascend {
namespace {

constexpr std::size_t kMaxNpuCols = std::size_t{1} << 17;
/// In the frame's units. With these norms at most, no sum leaves a float's range.
constexpr double kLargestRow = 0x1p50;
constexpr double kLargestTarget = 0x1p52;

std::size_t bytes_of(const Capacity& room) {
  const std::size_t floats = (room.rows + room.tile_rows + room.targets + 2) * room.width +
                             (room.tile_rows + (room.sums ? room.targets : 0) + 1) * room.targets +
                             room.call_rows * (3 * kMostLeaders + 3);
  return floats * sizeof(float);
}

/// Tiles whose scores stay in the NPU's own cache, as far as `memory` allows.
Capacity plan_capacity(const MetricRows& rows, NpuRows::Needs needs, const Device& device,
                       std::size_t memory) {
  const bool is_trial = device.trial != Device::Trial::none;
  Capacity room{.width = round_up(rows.cols() + 2, kPadding),
                .targets = round_up(needs.targets, kPadding),
                .sums = needs.sums};
  const std::size_t fewest = needs.sums ? room.targets : kPadding;
  for (std::size_t floats = is_trial ? 2048 : std::size_t{16} << 20;; floats /= 2) {
    const std::size_t all = round_up(rows.size(), kPadding);
    room.tile_rows = std::max(
        std::min(floats / std::max(room.targets, room.width), all) / kPadding * kPadding, fewest);
    const std::size_t call_rows = std::min(floats / std::max<std::size_t>(room.width, 64), 2 * all);
    room.call_rows = std::max(call_rows / kPadding * kPadding, 2 * room.tile_rows);
    room.rows = rows.size();
    if (bytes_of(room) <= memory && device.trial != Device::Trial::streamed) return room;
    room.rows = std::min(rows.size(), room.call_rows);
    if (bytes_of(room) <= memory / 2 || floats == 1) return room;
  }
}

}  // namespace

NpuRows::NpuRows(const MetricRows& rows, Needs needs, const Device& device, Workers& workers)
    : rows_(rows), workers_(workers), frame_(frame_of(rows)), norms_(rows.size()) {
  if (rows.cols() > kMaxNpuCols || rows.size() > std::numeric_limits<std::int32_t>::max()) {
    reject("the data is ", rows.size(), " x ", rows.cols(), "; the limit on an NPU is 2^31 - 1 x ",
           kMaxNpuCols);
  }
  // The rest is for the operators' workspace.
  const std::size_t free = usable_npu(device.index).free_memory / 4 * 3;
  room_ = plan_capacity(rows, needs, device,
                        needs.max_memory == 0 ? free : std::min(free, needs.max_memory));
  check_budget(needs.max_memory, bytes_of(room_));
  error_ = 1.05 * static_cast<double>(room_.width + 8) * 0x1p-23;
  is_resident_ = room_.rows == rows.size();
  engine_ = driver().open(device.index, room_);
  for (std::size_t first = 0; is_resident_ && first < rows.size(); first += room_.call_rows) {
    send({}, first, std::min(room_.call_rows, rows.size() - first), first);
  }
}

double NpuRows::embed(const MetricRows& rows, std::size_t row, double most, float* out) const {
  double squares = 0;
  with_element_type(rows.type(), [&]<class T>(T) {
    const auto* values = static_cast<const T*>(rows.row(row));
    const double factor = rows.factor(row);
    for (std::size_t col = 0; col < rows.cols(); ++col) {
      const double value = (values[col] * factor - frame_.origin[col]) * frame_.unit;
      out[col] = static_cast<float>(value);
      squares += value * value;
    }
  });
  const bool is_near = squares <= most * most;
  std::fill(out + (is_near ? rows.cols() : 0), out + room_.width, 0.0F);
  return is_near ? std::sqrt(squares) : std::numeric_limits<double>::infinity();
}

void NpuRows::send(Indices picked, std::size_t first, std::size_t count, std::size_t to) {
  float* staged = engine_->staging();
  workers_.for_ranges({count, 4 * room_.width}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t row = picked.empty() ? first + i : picked[first + i];
      float* out = staged + i * room_.width;
      const double norm = norms_[row] = embed(rows_, row, kLargestRow, out);
      if (std::isinf(norm)) continue;
      out[rows_.cols()] = static_cast<float>(norm);
      out[rows_.cols() + 1] = static_cast<float>(norm * norm);
    }
  });
  engine_->store(to, count);
}

void NpuRows::set_targets(const MetricRows& targets, Indices picked) {
  const std::size_t count = picked.empty() ? targets.size() : picked.size();
  std::vector<float> values(count * room_.width);
  std::vector<float> biases(count);
  target_norms_.resize(count);
  workers_.for_ranges({count, 4 * room_.width}, [&](Range range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::span out(&values[i * room_.width], room_.width);
      const double norm = target_norms_[i] =
          embed(targets, picked.empty() ? i : picked[i], kLargestTarget, out.data());
      // One that is too far for floats scores less than any that far could.
      biases[i] = static_cast<float>(std::isinf(norm) ? kLargestRow * kLargestRow
                                                      : norm * norm * (1 - error_));
      if (!std::isinf(norm)) out[targets.cols()] = static_cast<float>(error_ * norm);
      for (float& value : out) value *= -2;
    }
  });
  engine_->set_targets(values.data(), biases.data(), count);
}

void NpuRows::find_leaders(Indices picked, std::size_t depth, const Sink& sink) {
  depth = std::min(depth, target_norms_.size());
  const std::size_t items = picked.empty() ? rows_.size() : picked.size();
  for (std::size_t first = 0; first < items; first += room_.call_rows) {
    const std::size_t count = std::min(room_.call_rows, items - first);
    Selection selection{is_resident_ ? first : 0, count, nullptr};
    if (!is_resident_) send(picked, first, count, 0);
    if (is_resident_ && !picked.empty())
      selection.list = reinterpret_cast<const std::int32_t*>(&picked[first]);
    scores_.resize(count * depth);
    places_.resize(count * depth);
    engine_->rank(selection, depth, scores_.data(), places_.data());
    workers_.for_ranges({count, rows_.cols() + 10 * depth}, [&](Range range) {
      std::array<Leader, kMostLeaders> leaders;
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const double norm = norms_[picked.empty() ? first + i : picked[first + i]];
        for (std::size_t rank = 0; rank < depth; ++rank) {
          const double low = scores_[i * depth + rank] + norm * norm * (1 - 0x1p-30) - kTiny;
          leaders[rank] = {std::isinf(norm) ? 0 : std::max(low, 0.0) / frame_.unit / frame_.unit,
                           static_cast<std::size_t>(places_[i * depth + rank])};
        }
        sink(first + i, std::span(leaders).first(depth), range.worker);
      }
    });
  }
}

double NpuRows::ceiling(std::size_t row, const Leader& leader) const {
  const double x = norms_[row];
  const double c = target_norms_[leader.place];
  if (std::isinf(x + c)) return x + c;
  return leader.bound +
         (2 * error_ * (2 * x + c) * c + x * x * 0x1p-28 + 2 * kTiny) / frame_.unit / frame_.unit +
         1e-300;
}

}  // namespace nucleate::ascend
