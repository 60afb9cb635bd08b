// Helper threads that outlive a call, so that the next one does not pay to start them. Not OpenMP:
// libgomp hangs after a fork, and a second runtime can crash beside PyTorch's.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace nucleate {

class ThreadTeam {
 public:
  struct GiveBack {
    void operator()(ThreadTeam* team) const;
  };
  using Lease = std::unique_ptr<ThreadTeam, GiveBack>;

  /// A team that no other caller holds. A forked child gets a new one.
  static Lease borrow();

  /// Runs `job(0)` here, and `job(1)` to `job(threads - 1)` on those helpers that wake before it
  /// returns. So the job must share out its own work. It must not throw.
  void run(std::size_t threads, const std::function<void(std::size_t)>& job);

 private:
  ThreadTeam() = default;
  void follow_callers_affinity();
  [[noreturn]] void serve(std::size_t index, std::uint64_t seen);

  std::vector<std::thread> helpers_;  ///< Never joined: teams last as long as the process.
  const std::function<void(std::size_t)>* job_ = nullptr;
  /// The high half says how many threads may join, and the low half how many helpers are inside. In
  /// one word, so that entering and closing cannot pass each other. With two, that would rest on a
  /// load waiting for an earlier store, which emulators of Arm do not honour.
  std::atomic<std::uint64_t> door_ = 0;
  std::atomic<std::uint64_t> generation_ = 0;
  std::string affinity_;  ///< The bytes of the mask that the helpers have.
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace nucleate
