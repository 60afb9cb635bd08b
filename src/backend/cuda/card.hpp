// One call's use of a card: its queue, its memory, and the ways on and off it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "backend/device.hpp"
#include "core/workers.hpp"

namespace nucleate::cuda {

/// Sizes that change no result.
struct Tuning {
  /// Of one tile's products, or bounds.
  std::size_t score_bytes = std::size_t{128} << 20;
  /// Of one copy to or from the host. It is exceeded only to fit one row.
  std::size_t chunk_bytes = kStagingBytes;
  /// Problems of a batch that share launches.
  std::size_t wave_size = 256;
  /// Rows of up to this many codes are multiplied and ranked by one kernel.
  std::size_t most_fused_depth = 256;
  std::size_t segment_size = Podium::kLongestSegment;
};

/// Uninitialised memory on a card.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::shared_ptr<void> memory) : memory_(std::move(memory)) {}

  T* data() const { return static_cast<T*>(memory_.get()); }
  /// Null if there is no array.
  T* from(std::size_t index) const { return memory_ ? data() + index : nullptr; }

 private:
  std::shared_ptr<void> memory_;
};

std::shared_ptr<void> allocate(int card, std::size_t bytes);

class Card {
 public:
  Card(const Device& device, Workers& workers);

  int index() const { return index_; }
  const std::string& name() const { return name_; }
  const Tuning& tuning() const { return tuning_; }
  bool always_streams() const { return always_streams_; }
  Queue& queue() { return *queue_; }
  Workers& workers() const { return workers_; }

  /// What a job may take of the card: most of what is free, within `max_memory` if that is set.
  std::size_t room(std::size_t max_memory) const;
  /// Rejects a job that needs more than that.
  void check_room(std::size_t max_memory, std::size_t needed) const;

  template <class T>
  Array<T> array(std::size_t size) {
    return Array<T>(allocate(index_, size * sizeof(T)));
  }
  template <class T>
  Array<T> zeros(std::size_t size) {
    Array<T> values = array<T>(size);
    queue_->fill(values.data(), 0, size * sizeof(T));
    return values;
  }
  template <class T>
  Array<T> copy_of(std::span<const T> values) {
    Array<T> on_card = array<T>(values.size());
    copy(on_card.data(), values.data(), values.size());
    return on_card;
  }

  /// In any direction, after the work so far. Returns when it is done.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) {
    queue_->copy(to, from, count * sizeof(T));
    queue_->finish();
  }
  /// Reads a counter and resets it.
  std::size_t take(Counter* counter);

  using RowAt = std::function<const void*(std::size_t)>;
  /// Rows for one copy.
  std::size_t chunk_rows(std::size_t row_bytes) const;
  /// Packs up to `chunk_rows` rows into a staging slot, and starts their copy aside. The slot's
  /// last copy must have finished, and nothing may be using `to`.
  void send(std::size_t slot, void* to, std::size_t count, std::size_t row_bytes,
            const RowAt& row_at);
  /// Any number of rows, after the work so far. One chunk is packed while the last is on its way.
  void upload(void* to, std::size_t count, std::size_t row_bytes, const RowAt& row_at);
  /// Calls `take(first, count, items)` for each chunk, in pinned memory.
  void download(const void* from, std::size_t count, std::size_t item_bytes,
                const std::function<void(std::size_t, std::size_t, const void*)>& take);

  /// Counts arithmetic that was queued. Now and then it waits, so that a cancellation is heard.
  void pace(std::size_t operations);

 private:
  int index_;
  std::string name_;
  Tuning tuning_;
  bool always_streams_;
  Workers& workers_;
  std::unique_ptr<Queue> queue_;
  std::size_t queued_operations_ = 0;
};

/// An array on the card that grows to what each call needs.
template <class T>
class Scratch {
 public:
  T* reserve(Card& card, std::size_t size) {
    if (size > capacity_) {
      array_ = {};
      array_ = card.array<T>(size);
      capacity_ = size;
    }
    return array_.data();
  }
  T* copy_of(Card& card, std::span<const T> values) {
    card.copy(reserve(card, values.size()), values.data(), values.size());
    return array_.data();
  }
  T* zeros(Card& card, std::size_t size) {
    card.queue().fill(reserve(card, size), 0, size * sizeof(T));
    return array_.data();
  }

 private:
  Array<T> array_;
  std::size_t capacity_ = 0;
};

}  // namespace nucleate::cuda
