#include "core/workers.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "core/arithmetic.hpp"
#include "core/cpu_allowance.hpp"
#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/spin.hpp"

namespace nucleate {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
/// Bounds the wait for a cancellation, even where a range costs ten times its estimate.
constexpr std::size_t kMostCyclesPerRange = 60'000'000;

}  // namespace

Workers::Workers(const Execution& execution, std::size_t worth_a_thread)
    : float_mode_(std::in_place),
      count_(execution.n_threads == 0 ? cpu_allowance() : execution.n_threads),
      worth_a_thread_(worth_a_thread),
      on_progress_(execution.on_progress),
      on_step_(execution.on_step),
      last_poll_(std::chrono::steady_clock::now()) {
  if (count_ > kMaxThreads) reject("n_threads is ", count_, "; the limit is ", kMaxThreads);
}

void Workers::limit(std::size_t most) { count_ = std::clamp<std::size_t>(most, 1, count_); }

void Workers::for_ranges(const Loop& loop, const std::function<void(Range)>& body) {
  const std::size_t cycles = std::max<std::size_t>(loop.cycles_each, 1);
  const std::size_t shortest = ceil_div(worth_a_thread_, cycles);
  const std::size_t longest = std::min(loop.longest_range, ceil_div(kMostCyclesPerRange, cycles));
  const std::size_t threads = std::min(count_, loop.items / shortest);
  if (threads <= 1) {
    for (std::size_t begin = 0; begin < loop.items; begin += longest) {
      body({begin, std::min(loop.items, begin + longest), 0});
      poll();
    }
    return;
  }

  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  has_failed_ = false;
  std::exception_ptr failure;
  if (!team_) team_ = ThreadTeam::borrow();
  team_->run(threads, [&](std::size_t worker) {
    try {
      for (std::size_t begin = next; begin < loop.items; begin = next) {
        // Ranges shrink towards the end, so that the threads finish together.
        const std::size_t left = loop.items - begin;
        const std::size_t share = std::max(left / (2 * threads), ceil_div(shortest, 2));
        const std::size_t end = begin + std::min({share, longest, left});
        if (!next.compare_exchange_weak(begin, end)) continue;
        body({begin, end, worker});
        done += end - begin;
        if (worker == 0) poll();
      }
      // Another thread's last range may be long, and only this one can hear of a cancellation.
      if (worker == 0) {
        spin_until([&] {
          poll();
          return done == loop.items || has_failed_;
        });
      }
    } catch (...) {
      next = loop.items;
      if (!has_failed_.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void Workers::report(const Progress& progress) {
  progress_ = progress;
  poll();
}

void Workers::poll() {
  if (std::this_thread::get_id() != caller_) {
    if (has_failed_) throw std::exception();  // Never seen: only the first failure is kept.
    return;
  }
  if (parent_ != nullptr) return parent_->poll();
  if (!on_progress_ || std::chrono::steady_clock::now() - last_poll_ < kPollInterval) return;
  on_progress_(progress_);
  last_poll_ = std::chrono::steady_clock::now();
}

}  // namespace nucleate
