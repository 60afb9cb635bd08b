#include "backend/cpu/medoids/profit_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace nucleate::cpu {

std::size_t ProfitTable::width_for(std::size_t slots, std::size_t widest) {
  constexpr std::size_t kCells = 48 << 10;
  return std::min(widest, std::bit_floor(std::max(kCells / slots, 2 * kPanelWidth)));
}

std::size_t ProfitTable::bytes(std::size_t slots, std::size_t width) {
  return (slots + 2) * (width * sizeof(Ticks) + 1);
}

void ProfitTable::start(const Standing& standing, const double* ticks_per_bound,
                        std::size_t width) {
  standing_ = &standing;
  ticks_per_bound_ = ticks_per_bound;
  width_bits_ = std::countr_zero(width);
  gains_.assign(width, 0);
  spared_.resize(standing.removals.size() * width);
  is_touched_.resize(standing.removals.size());
}

void ProfitTable::add(const PairList& pairs) {
  const Service* const services = standing_->clients.data();
  const double* const ticks_per_bound = ticks_per_bound_;
  Ticks* const gains = gains_.data();
  Ticks* const spared = spared_.data();
  std::uint8_t* const is_touched = is_touched_.data();
  const unsigned width_bits = width_bits_;
  const auto [clients, codes, size] = pairs;
  for (std::size_t i = 0; i < size; ++i) {
    const Service service = services[clients[i]];
    const Ticks cost = to_ticks(bound_of(codes[i]), ticks_per_bound[clients[i]]);
    const Relief relief = relief_of(service, cost);
    gains[place_of(codes[i])] += relief.gain;
    spared[(std::size_t{service.slot} << width_bits) + place_of(codes[i])] += relief.spared;
    is_touched[service.slot] = 1;
  }
}

void ProfitTable::finish(std::span<Ticks> profits) {
  std::ranges::fill(profits, -standing_->cheapest_removal);
  for (std::size_t slot = 0; slot < is_touched_.size(); ++slot) {
    if (std::exchange(is_touched_[slot], 0) == 0) continue;
    Ticks* const spared = &spared_[slot << width_bits_];
    const Ticks removal = standing_->removals[slot];
    for (std::size_t i = 0; i < profits.size(); ++i) {
      profits[i] = std::max(profits[i], std::exchange(spared[i], 0) - removal);
    }
  }
  for (std::size_t i = 0; i < profits.size(); ++i) profits[i] += gains_[i];
}

}  // namespace nucleate::cpu
