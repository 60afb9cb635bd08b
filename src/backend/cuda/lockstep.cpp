#include "backend/cuda/lockstep.hpp"

#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace nucleate::cuda {

void Lockstep::run(std::size_t members, const std::function<void(std::size_t)>& member,
                   const std::function<void()>& serve) {
  std::vector<std::jthread> threads;
  busy_ = members;
  try {
    for (std::size_t i = 0; i < members; ++i)
      threads.emplace_back([&, i] { attend([&] { member(i); }); });
    for (;;) {
      workers_.poll();
      Lock lock(mutex_);
      if (!all_resting_.wait_for(lock, std::chrono::milliseconds(20),
                                 [&] { return busy_ == 0 || failure_; }))
        continue;
      if (waiting_ == 0 || failure_) break;
      serve();
      busy_ = std::exchange(waiting_, 0);
      ++round_;
      served_.notify_all();
    }
  } catch (...) {
    fail(std::current_exception());
  }
  threads.clear();
  if (failure_) std::rethrow_exception(failure_);
}

void Lockstep::wait() {
  Lock lock(mutex_);
  ++waiting_;
  leave_seat();
  served_.wait(lock, [&, round = round_] { return round_ != round || failure_; });
  take_seat(lock);
}

void Lockstep::attend(const std::function<void()>& work) {
  try {
    Lock lock(mutex_);
    take_seat(lock);
    lock.unlock();
    work();
  } catch (...) {
    fail(std::current_exception());
  }
  const Lock lock(mutex_);
  leave_seat();
}

void Lockstep::take_seat(Lock& lock) {
  seat_freed_.wait(lock, [&] { return free_seats_ > 0 || failure_; });
  if (failure_) throw std::exception();  // Never seen: only the first failure is kept.
  --free_seats_;
}

void Lockstep::leave_seat() {
  ++free_seats_;
  seat_freed_.notify_one();
  if (--busy_ == 0) all_resting_.notify_one();
}

void Lockstep::fail(std::exception_ptr failure) {
  const Lock lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  served_.notify_all();
  seat_freed_.notify_all();
}

}  // namespace nucleate::cuda
