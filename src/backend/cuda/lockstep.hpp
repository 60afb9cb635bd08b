// Runs many ordinary, blocking fits so that their passes can share launches. Each has a thread,
// which sleeps from asking for a pass until all the others have asked too.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>

#include "core/workers.hpp"

namespace nucleate::cuda {

class Lockstep {
 public:
  explicit Lockstep(Workers& workers) : workers_(workers), free_seats_(workers.count()) {}

  /// Calls `member(i)` for each i on a thread of its own, of which only as many as the workers are
  /// awake at once. Calls `serve` on this thread whenever all that are left are in `wait`. Rethrows
  /// the first exception of either.
  void run(std::size_t members, const std::function<void(std::size_t)>& member,
           const std::function<void()>& serve);

  /// For a member: returns after the next `serve`.
  void wait();

 private:
  using Lock = std::unique_lock<std::mutex>;

  void attend(const std::function<void()>& work);
  void take_seat(Lock& lock);
  void leave_seat();
  void fail(std::exception_ptr failure);

  Workers& workers_;
  std::mutex mutex_;
  std::condition_variable served_;
  std::condition_variable seat_freed_;
  std::condition_variable all_resting_;
  std::size_t free_seats_;
  std::size_t busy_ = 0;
  std::size_t waiting_ = 0;
  std::size_t round_ = 0;
  std::exception_ptr failure_;
};

}  // namespace nucleate::cuda
