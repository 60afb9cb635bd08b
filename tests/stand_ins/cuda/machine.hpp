// What the stand-in's parts share.
#pragma once

#include <functional>
#include <mutex>

#include "controls.hpp"
#include "cuda_runtime.h"

namespace stand_in {

/// Holds the one lock for a call, and says whether the call is to fail.
class Call {
 public:
  explicit Call(bool can_fail = true);
  bool fails() const { return fails_; }

 private:
  std::unique_lock<std::mutex> lock_;
  bool fails_ = false;
};

// Within a `Call`.
extern StandInCounts counts;
bool is_on_card(const void* memory, std::size_t bytes);
void enqueue(cudaStream_t stream, std::function<void()> work);

/// Runs `thread` for each thread of the grid. Ends the process if a warp's lanes part ways.
void run_grid(unsigned blocks, unsigned block_size, const std::function<void()>& thread);

}  // namespace stand_in
