// How tests steer the stand-in. It has two cards, of which the second is too old.
#pragma once

#include <cstddef>

struct StandInCounts {
  std::size_t calls;  ///< That can fail.
  std::size_t launches;
  std::size_t multiplications;  ///< Of one code with another.
  std::size_t bytes_up;
  std::size_t bytes_down;
  std::size_t live_objects;  ///< Allocations, streams and descriptors.
  std::size_t peak_bytes;
};

extern "C" {
[[gnu::visibility("default")]] StandInCounts stand_in_counts();
/// Starts the counts again, with a card of `memory` bytes. Call number `failing_call` from now will
/// fail, unless that is 0.
[[gnu::visibility("default")]] void stand_in_reset(std::size_t memory, std::size_t call_to_fail);
}
