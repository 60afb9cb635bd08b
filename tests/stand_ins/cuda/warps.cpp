// A warp as 32 coroutines. Each runs up to its next exchange and hands on to its neighbour, so code
// that relies on lanes keeping step without saying so goes wrong. The order flips with every
// launch.

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>

#include "machine.hpp"

dim3 blockIdx;
dim3 threadIdx;

namespace stand_in {
namespace {

constexpr unsigned kLanes = 32;
constexpr unsigned kHost = kLanes;

struct Lane {
  void* resume_at[5];
  std::size_t exchanges;
  bool is_done;
};

Lane lanes[kLanes + 1];
std::uint64_t values[2][kLanes];
const std::function<void()>* body;
unsigned current = kHost;
unsigned first_thread;
unsigned flip;

// The compiler's own jumps are quick, and sanitizers leave them alone. Callers must not assume that
// these functions spare any register or variable.
#if __has_attribute(noipa)
#define OPAQUE [[gnu::noipa]]
#else
#define OPAQUE [[gnu::noinline]]
#endif

OPAQUE [[noreturn]] void resume(unsigned lane) {
  current = lane;
  threadIdx.x = first_thread + lane;
  __builtin_longjmp(lanes[lane].resume_at, 1);
}

OPAQUE void switch_to(unsigned lane) {
  if (__builtin_setjmp(lanes[current].resume_at) == 0) resume(lane);
}

void hand_on() {
  const unsigned turn = (current ^ flip) + 1;
  switch_to(turn == kLanes ? kHost : turn ^ flip);
}

[[noreturn]] void serve() {
  switch_to(kHost);
  for (;;) {
    (*body)();
    lanes[current].is_done = true;
    hand_on();
  }
}

OPAQUE void start(unsigned lane) {
  constexpr std::size_t kStackBytes = 128 << 10;
  alignas(64) static char stacks[kLanes][kStackBytes + 576];  // Staggered, for the cache's sake.
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stacks[lane], .ss_size = sizeof stacks[lane]};
  makecontext(&context, serve, 0);
  current = lane;
  if (__builtin_setjmp(lanes[kHost].resume_at) == 0) setcontext(&context);
}

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "CUDA stand-in: %s\n", reason);
  std::abort();
}

void run_warp() {
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes[lane].exchanges = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes[lane].is_done = false;
  while (!lanes[0].is_done) {
    switch_to(flip);
    for (unsigned lane = 1; lane < kLanes; ++lane) {
      if (lanes[lane].is_done != lanes[0].is_done)
        give_up("some lanes left a warp that was exchanging");
    }
  }
}

}  // namespace

const std::uint64_t* exchange(unsigned mask, std::uint64_t value) {
  if (mask != 0xffffffffU) give_up("only whole warps may exchange");
  std::uint64_t* round = values[lanes[current].exchanges++ % 2];
  round[current] = value;
  hand_on();
  return round;
}

void run_grid(unsigned blocks, unsigned block_size, const std::function<void()>& thread) {
  for (unsigned lane = 0; body == nullptr && lane < kLanes; ++lane) start(lane);
  body = &thread;
  flip ^= kLanes - 1;
  for (unsigned block = 0; block < blocks; ++block) {
    blockIdx.x = flip == 0 ? block : blocks - 1 - block;
    for (first_thread = 0; first_thread < block_size; first_thread += kLanes) run_warp();
  }
}

}  // namespace stand_in
