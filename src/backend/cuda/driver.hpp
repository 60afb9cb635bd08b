// All that the library asks of the CUDA module, which alone links NVIDIA's libraries. Failures
// throw std::runtime_error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "backend/cuda/kernel_arguments.hpp"

namespace nucleate::cuda {

inline constexpr std::size_t kStagingBytes = std::size_t{32} << 20;
/// The sizes in a product are multiples of this, as are its operands' addresses.
inline constexpr std::size_t kProductPadding = 16;

/// Work for one card, done in order and at some time before `finish` returns. It comes after all
/// that was in the legacy default stream. For one thread at a time.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Either side may be the host's, and must then be left alone until `finish`.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// As `copy`, but beside the other work, which it does not wait for.
  virtual void copy_aside(void* to, const void* from, std::size_t bytes) = 0;
  /// Waits for those copies.
  virtual void finish_aside() = 0;
  virtual void fill(void* to, int byte, std::size_t bytes) = 0;
  virtual void launch(const Kernel& kernel, std::size_t items) = 0;
  /// out[row * target_count + target] = the dot product of their `depth` codes.
  virtual void multiply(const std::int8_t* targets, std::size_t target_count,
                        const std::int8_t* rows, std::size_t row_count, std::size_t depth,
                        std::int32_t* out) = 0;
  virtual void finish() = 0;

  /// Pinned host memory of `kStagingBytes`, for `slot` 0 to 2.
  virtual std::byte* staging(std::size_t slot) = 0;
};

struct CardInfo {
  std::string name;
  int capability;  ///< 90 for sm_90.
  std::size_t memory;
};

class Driver {
 public:
  virtual int card_count() = 0;
  virtual CardInfo describe(int card) = 0;
  virtual std::size_t free_memory(int card) = 0;
  virtual void* allocate(int card, std::size_t bytes) = 0;
  /// Waits for all work on the card.
  virtual void release(int card, void* memory) noexcept = 0;
  virtual std::unique_ptr<Queue> open(int card) = 0;

 protected:
  ~Driver() = default;
};

}  // namespace nucleate::cuda
