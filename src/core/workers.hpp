// One call's threads, and its line back to the caller for progress and cancellation. A call makes
// its `Workers` first, since they also set the floating-point mode.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <thread>

#include "core/default_float_mode.hpp"
#include "core/thread_team.hpp"
#include "nucleate/execution.hpp"

namespace nucleate {

struct Range {
  std::size_t begin;
  std::size_t end;
  std::size_t worker;  ///< Below `Workers::count()`; no two ranges of one worker overlap in time.

  std::size_t size() const { return end - begin; }
};

struct Loop {
  std::size_t items;
  std::size_t cycles_each;  ///< A rough cost. It sizes the ranges and keeps small loops inline.
  std::size_t longest_range = std::numeric_limits<std::size_t>::max();
};

class Workers {
 public:
  /// Below this much work, handing some to another thread costs more than it saves.
  static constexpr std::size_t kWorthAThread = 15'000;

  explicit Workers(const Execution& execution, std::size_t worth_a_thread = kWorthAThread);

  // For a job within the job. Its polls are passed on, and its reports and limits are not.

  /// One thread, inside a range.
  Workers lane() { return {*this, 1}; }
  /// All the threads, outside any loop.
  Workers team() {
    team_.reset();
    return {*this, count_};
  }

  std::size_t count() const { return count_; }
  /// Uses at most `most` threads from now on.
  void limit(std::size_t most);

  /// Covers the loop's items with ranges, in no fixed order. The first exception from `body` or
  /// from the progress callback stops the loop and is rethrown.
  void for_ranges(const Loop& loop, const std::function<void(Range)>& body);

  /// Sets what the progress callback is told.
  void report(const Progress& progress);
  bool reports_steps() const { return on_step_ != nullptr; }
  /// Tells the step callback, if there is one.
  template <class Loss>
  void report_step(const Loss& loss) const {
    if (on_step_) on_step_(loss);
  }
  /// For long stretches of work, on any thread. The calling thread calls the progress callback if
  /// it is due; another leaves its range if the loop has been stopped.
  void poll();

 private:
  Workers(Workers& parent, std::size_t count)
      : parent_(&parent), count_(count), worth_a_thread_(parent.worth_a_thread_) {}

  Workers* parent_ = nullptr;
  std::optional<DefaultFloatMode> float_mode_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> has_failed_ = false;
  std::size_t count_;
  std::size_t worth_a_thread_;
  ThreadTeam::Lease team_;
  std::function<void(const Progress&)> on_progress_;
  decltype(Execution::on_step) on_step_;
  Progress progress_{.phase = "preparing"};
  std::chrono::steady_clock::time_point last_poll_;
};

}  // namespace nucleate
