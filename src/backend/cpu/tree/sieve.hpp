#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/cpu/kernels/box_kernels.hpp"
#include "core/buffer.hpp"
#include "core/workers.hpp"

namespace nucleate::cpu {

/// One worker's lists of candidates on the way down a tree.
class alignas(kCacheLine) Sieve {
 public:
  struct Level {
    Candidates all;
    std::uint8_t* masks;
    std::int32_t* kept;

    /// Lasts until the next call.
    Candidates of_child(std::size_t child) const {
      std::size_t count = 0;
      for (std::size_t i = 0; i < all.count; ++i) {
        kept[count] = all.list[i];
        count += masks[i] >> child & 1U;
      }
      return {all.centers, kept, count};
    }
  };

  /// Room to sift `candidates`. Other depths keep theirs.
  Level level(std::size_t depth, Candidates candidates) {
    if (depth >= rooms_.size()) rooms_.resize(depth + 1);
    Room& room = rooms_[depth];
    if (room.size < candidates.count) {
      // Whole cache lines, which no other worker writes.
      const std::size_t size = (candidates.count | (kCacheLine - 1)) + 1;
      room = {size, Buffer<std::uint8_t>(size), Buffer<std::int32_t>(size)};
    }
    return {candidates, room.masks.data(), room.kept.data()};
  }

  /// Polls now and then: where the boxes rule out little, one branch can take long.
  void count_pairs(std::size_t pairs, Workers& workers) {
    if ((pairs_ += pairs) < 10'000'000) return;
    pairs_ = 0;
    workers.poll();
  }

 private:
  struct Room {
    std::size_t size = 0;
    Buffer<std::uint8_t> masks;
    Buffer<std::int32_t> kept;
  };
  std::vector<Room> rooms_;
  std::size_t pairs_ = 0;
};

}  // namespace nucleate::cpu
