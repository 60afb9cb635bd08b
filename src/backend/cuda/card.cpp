#include "backend/cuda/card.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "backend/cuda/loader.hpp"
#include "core/memory_budget.hpp"

namespace nucleate::cuda {

std::shared_ptr<void> allocate(int card, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  Driver& owner = driver();
  return {owner.allocate(card, bytes),
          [&owner, card](void* memory) { owner.release(card, memory); }};
}

Card::Card(const Device& device, Workers& workers)
    : index_(device.index),
      name_(concat("cuda:", device.index)),
      always_streams_(device.trial == Device::Trial::streamed),
      workers_(workers) {
  check_card(index_);
  queue_ = driver().open(index_);
  if (device.trial != Device::Trial::none) {
    tuning_ = {.score_bytes = 24 << 10,
               .chunk_bytes = 5000,
               .wave_size = 5,
               .most_fused_depth = 16,
               .segment_size = 40};
  }
}

std::size_t Card::room(std::size_t max_memory) const {
  // The rest is for cuBLASLt, for the kernels' code, and for rounding to pages.
  const std::size_t most = driver().free_memory(index_) / 8 * 7;
  return max_memory == 0 ? most : std::min(max_memory, most);
}

void Card::check_room(std::size_t max_memory, std::size_t needed) const {
  check_budget(max_memory, needed);
  if (const std::size_t free = room(0); free < needed) {
    throw std::runtime_error(concat(name_, " is out of memory: this job needs at least ", needed,
                                    " bytes there, and it has ", free, " to spare"));
  }
}

std::size_t Card::take(Counter* counter) {
  auto* value = reinterpret_cast<Counter*>(queue_->staging(2));
  queue_->copy(value, counter, sizeof(Counter));
  queue_->fill(counter, 0, sizeof(Counter));
  queue_->finish();
  return *value;
}

std::size_t Card::chunk_rows(std::size_t row_bytes) const {
  return std::max<std::size_t>(tuning_.chunk_bytes / row_bytes, 1);
}

void Card::send(std::size_t slot, void* to, std::size_t count, std::size_t row_bytes,
                const RowAt& row_at) {
  std::byte* staged = queue_->staging(slot);
  workers_.for_ranges({count, row_bytes / 4 + 10}, [&](Range rows) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      std::memcpy(staged + row * row_bytes, row_at(row), row_bytes);
    }
  });
  queue_->finish_aside();  // Frees the other slot for the next call.
  queue_->copy_aside(to, staged, count * row_bytes);
}

void Card::upload(void* to, std::size_t count, std::size_t row_bytes, const RowAt& row_at) {
  queue_->finish();
  const std::size_t step = chunk_rows(row_bytes);
  for (std::size_t first = 0; first < count; first += step) {
    send(first / step % 2, static_cast<std::byte*>(to) + first * row_bytes,
         std::min(step, count - first), row_bytes,
         [&](std::size_t row) { return row_at(first + row); });
  }
  queue_->finish_aside();
}

void Card::download(const void* from, std::size_t count, std::size_t item_bytes,
                    const std::function<void(std::size_t, std::size_t, const void*)>& take) {
  std::vector<std::byte> large(item_bytes > kStagingBytes ? item_bytes : 0);
  std::byte* staged = large.empty() ? queue_->staging(2) : large.data();
  const std::size_t step = chunk_rows(item_bytes);
  for (std::size_t first = 0; first < count; first += step) {
    const std::size_t size = std::min(step, count - first);
    copy(staged, static_cast<const std::byte*>(from) + first * item_bytes, size * item_bytes);
    take(first, size, staged);
    workers_.poll();
  }
}

void Card::pace(std::size_t operations) {
  // Some tenths of a second on a card that is slow at float64.
  if ((queued_operations_ += operations) < 30'000'000'000) return;
  queued_operations_ = 0;
  queue_->finish();
  workers_.poll();
}

}  // namespace nucleate::cuda
