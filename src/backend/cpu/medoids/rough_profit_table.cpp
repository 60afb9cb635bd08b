#include "backend/cpu/medoids/rough_profit_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/buffer.hpp"

namespace nucleate::cpu {

RoughStanding::RoughStanding(const Standing& standing, double unit)
    : exact(standing), services(standing.clients.size()), margins(standing.removals.size()) {
  // One more, because a cost's ticks are rounded down.
  const auto above = [](Ticks ticks) {
    return ticks == 0 ? 0 : static_cast<float>(ticks + 1) * kUp;
  };
  for (std::size_t client = 0; client < services.size(); ++client) {
    const Service& service = standing.clients[client];
    const double factor = std::min(standing.ticks_per_cost[client] * (1 / unit), 1e38);
    services[client] = {above(service.first), above(service.second),
                        factor < 1e-37 ? 0 : static_cast<float>(factor) * kDown, service.slot};
    ++margins[service.slot];
  }
  for (double& margin : margins) margin = std::exp((margin + 8) * 0x1p-23);
}

void RoughProfitTable::bound(PairScanner& scanner, const RoughStanding& standing, Indices block,
                             std::size_t worker, Ticks* profits) {
  const std::size_t width = round_up(block.size(), kPanelWidth);
  const std::size_t slots = standing.margins.size();
  const Buffer<float> sums(2 * slots * width);
  std::fill_n(sums.data(), 2 * slots * width, 0.F);
  RoughProfitTable table(scanner.kernels(), {standing.services.data(), sums.data(), width});
  scanner.scan(block, {}, worker, table);

  // A slot's clients gain by their first costs, unless it is the one that closes.
  for (std::size_t place = 0; place < block.size(); ++place) {
    Ticks gain = 0;
    Ticks best = -kTooManyTicks;
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const float* const own = &sums[2 * slot * width + place];
      const Ticks firsts = to_ticks(own[0], standing.margins[slot]);
      const Ticks seconds = to_ticks(own[width], standing.margins[slot]);
      gain = std::min(gain + firsts, kTooManyTicks);
      best = std::max(best, seconds - firsts - standing.exact.removals[slot]);
    }
    profits[place] = gain == kTooManyTicks ? gain : gain + best;
  }
}

}  // namespace nucleate::cpu
