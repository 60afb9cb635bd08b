#include "kmedoids/swap/annealing.hpp"

#include <bit>

namespace nucleate {
namespace {

/// About -log2 of a uniform number: straight between the powers of two, since libm's logarithm
/// differs between platforms.
double exponential(Random& random) {
  const std::uint64_t bits = random.next();
  return std::countl_zero(bits) + static_cast<double>(bits & 0xffff) * 0x1p-16;
}

}  // namespace

void anneal(Solution& solution, Indices sites, Cooling cooling, Random random, Workers& workers) {
  SwapScratch scratch;
  // Steps since the last swap, once the temperature is zero.
  std::size_t quiet = 0;
  const auto warm_steps = static_cast<double>(cooling.sweeps * sites.size());
  for (std::size_t step = 0; quiet < sites.size(); ++step) {
    if (step % 64 == 0) workers.poll();
    const double left = 1 - static_cast<double>(step) / warm_steps;
    const Index site = sites[step % sites.size()];
    quiet += left > 0 ? 0 : 1;
    if (solution.is_open(site)) continue;
    const Swap swap = solution.best_swap(site, scratch);
    const double temperature = static_cast<double>(cooling.temperature) * (0.2 + 0.8 * left);
    const bool is_made = swap.profit > 0 || (left > 0 && static_cast<double>(-swap.profit) <=
                                                             temperature * exponential(random));
    if (!is_made) continue;
    solution.swap(site, swap.slot, scratch);
    quiet = 0;
  }
}

}  // namespace nucleate
