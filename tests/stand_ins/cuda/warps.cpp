// A warp as 32 coroutines. Each runs up to its next exchange and hands on to its neighbour, so code
// that relies on lanes keeping step without saying so goes wrong. The order flips with every
// launch.

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>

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

void mma_m16n8k32(std::array<std::int32_t, 4> a, std::array<std::int32_t, 2> b, std::int32_t* upper,
                  std::int32_t* lower) {
  struct Operands {
    std::int8_t a[16][32];
    std::int8_t b[8][32];
  };
  static Operands rounds[2];
  Operands& all = rounds[lanes[current].exchanges % 2];
  const std::size_t group = current / 4;
  const std::size_t member = current % 4;
  for (std::size_t r = 0; r < 4; ++r)
    std::memcpy(&all.a[group + r % 2 * 8][4 * member + r / 2 * 16], &a[r], 4);
  for (std::size_t r = 0; r < 2; ++r) std::memcpy(&all.b[group][4 * member + r * 16], &b[r], 4);
  counts.multiplications += 4 * 32;
  exchange(0xffffffffU, 0);
  for (std::size_t j = 0; j < 2; ++j) {
    const std::int8_t* target = all.b[2 * member + j];
    upper[j] = std::inner_product(target, target + 32, all.a[group], upper[j]);
    lower[j] = std::inner_product(target, target + 32, all.a[group + 8], lower[j]);
  }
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
