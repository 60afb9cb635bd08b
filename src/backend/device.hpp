// What the name in `Execution::device` stands for.
#pragma once

#include <string>
#include <string_view>

#include "nucleate/matrix.hpp"

namespace nucleate {

struct Device {
  enum class Kind { reference, cpu, cuda, ascend };
  /// For self-tests, as in "cuda:0/tiled": tiny tiles, so that small inputs take every path.
  enum class Trial { none, tiled, streamed };

  Kind kind;
  std::string_view instruction_set = {};  ///< Empty for the best.
  int index = 0;
  Trial trial = Trial::none;

  bool is_accelerator() const { return kind == Kind::cuda || kind == Kind::ascend; }
  /// Whether it can read these rows where they are.
  bool can_read(MatrixView points) const {
    return !points.gpu() || (kind == Kind::cuda && index == *points.gpu());
  }
};

/// Rejects an unknown name. "auto", and "cuda" with no number, follow the rows to their card.
Device device_named(std::string_view name, MatrixView points = {});
/// Deals a host's accelerators out to its ranks, if `name` leaves the choice open.
std::string device_in_turn(const std::string& name, MatrixView points, std::size_t place);
/// Throws std::runtime_error with the reason if it cannot be used.
void check_device(const Device& device);

}  // namespace nucleate
