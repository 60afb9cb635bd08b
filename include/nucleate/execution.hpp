// Where a call runs and what it may use. None of these settings changes a result.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace nucleate {

struct Progress {
  std::string_view phase;  ///< A word for people, such as "seeding", "iterating" or "swapping".
  std::size_t done = 0;    ///< Seeds chosen, or iterations finished.
  std::size_t limit = 0;   ///< The most that `done` can reach; 0 if the phase has no steps.
};

struct Execution {
  /// "cpu", "cuda", "cuda:1", "ascend", or "auto": wherever the points are. "cpu:NAME" forces one
  /// of `instruction_sets()`; "reference" is the plain, slow implementation that every other must
  /// equal.
  std::string device = "auto";
  /// 0 follows the CPU affinity, the container's quota and OMP_NUM_THREADS.
  std::size_t n_threads = 0;
  /// Bytes of working memory beyond the input and the result. 0 lets the library choose.
  /// On a GPU it limits what the call takes of the card, a copy of the input included.
  std::size_t max_memory = 0;
  /// Called on the calling thread about every 50 ms. To cancel, throw: the exception reaches the
  /// caller.
  std::function<void(const Progress&)> on_progress = {};
  /// Called on the calling thread at each step of a fit, with a function that gives the loss so
  /// far. That may cost a pass over the data. While a fit works on a sample, it is an estimate.
  std::function<void(const std::function<double()>& loss)> on_step = {};
};

/// The instruction sets that this build can run on this processor, fastest first.
std::vector<std::string> instruction_sets();

/// The library's version, such as "0.1.0".
std::string_view version();

}  // namespace nucleate
