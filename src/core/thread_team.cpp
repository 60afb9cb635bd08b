#include "core/thread_team.hpp"

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <system_error>

#include "core/spin.hpp"

namespace nucleate {
namespace {

constexpr std::uint64_t kInvitation = std::uint64_t{1} << 32;

/// Never destroyed: joining threads while the process exits, or after a fork, can hang.
struct IdleTeams {
  std::mutex mutex;
  std::vector<ThreadTeam*> teams;
};

IdleTeams* idle_teams = nullptr;

IdleTeams& idle() {
  static std::once_flag once;
  std::call_once(once, [] {
    idle_teams = new IdleTeams;
    // A child inherits the teams but not their threads.
    pthread_atfork(nullptr, nullptr, [] { idle_teams = new IdleTeams; });
  });
  return *idle_teams;
}

}  // namespace

void ThreadTeam::GiveBack::operator()(ThreadTeam* team) const {
  const std::scoped_lock lock(idle().mutex);
  idle().teams.push_back(team);
}

ThreadTeam::Lease ThreadTeam::borrow() {
  const std::scoped_lock lock(idle().mutex);
  if (idle().teams.empty()) return Lease(new ThreadTeam);
  Lease team(idle().teams.back());
  idle().teams.pop_back();
  team->follow_callers_affinity();
  return team;
}

void ThreadTeam::follow_callers_affinity() {
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return;
  const std::string_view bytes(reinterpret_cast<const char*>(&mask), sizeof mask);
  if (bytes == affinity_) return;
  affinity_ = bytes;
  for (auto& helper : helpers_) pthread_setaffinity_np(helper.native_handle(), sizeof mask, &mask);
#endif
}

void ThreadTeam::run(std::size_t threads, const std::function<void(std::size_t)>& job) {
  try {
    while (helpers_.size() + 1 < threads) {
      helpers_.emplace_back(&ThreadTeam::serve, this, helpers_.size() + 1, generation_.load());
    }
  } catch (const std::system_error&) {
    // At the process's thread limit, those that exist do the work.
  }
  job_ = &job;
  door_ += threads * kInvitation;
  {
    const std::scoped_lock lock(mutex_);
    ++generation_;
  }
  wake_.notify_all();
  job(0);
  door_ -= threads * kInvitation;
  spin_until([&] { return door_ == 0; });
}

void ThreadTeam::serve(std::size_t index, std::uint64_t seen) {
  // Waking a sleeper takes longer than the gap between two steps of a small fit.
  constexpr std::chrono::microseconds kStayAwake{200};
  auto last_job = std::chrono::steady_clock::now();
  for (;;) {
    spin_until([&] {
      return generation_ != seen || std::chrono::steady_clock::now() - last_job > kStayAwake;
    });
    if (generation_ == seen) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return generation_ != seen; });
    }
    seen = generation_;
    const bool invited = index < door_++ / kInvitation;
    if (invited) (*job_)(index);
    --door_;
    if (invited) last_job = std::chrono::steady_clock::now();
  }
}

}  // namespace nucleate
