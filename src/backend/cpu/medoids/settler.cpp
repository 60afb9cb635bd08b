#include "backend/cpu/medoids/settler.hpp"

#include <numeric>
#include <utility>

namespace nucleate::cpu {

void Settler::Batch::flush() {
  const std::size_t count = std::exchange(count_, 0);
  if (count == 0) return;
  double bounds = 0;
  for (std::size_t i = 0; i < count; ++i) {
    bounds += bound_of(codes_[i]);
    codes_[i] = block_[place_of(codes_[i])];
  }
  const Indices clients(clients_.data(), count);
  const Indices sites(codes_.data(), count);
  std::array<double, kCapacity> costs;
  settler_.source_.costs({clients, sites}, costs.data());
  const double total = std::reduce(costs.data(), costs.data() + count);

  const std::scoped_lock lock(settler_.mutex_);
  settler_.count_ += count;
  settler_.bounds_ += bounds;
  settler_.costs_ += total;
  settler_.sink_(clients, sites, costs.data());
}

void Settler::report_to(PairScanner& scanner) const {
  constexpr std::size_t kTelling = 500;
  if (count_ >= kTelling) scanner.review(bounds_, costs_);
}

}  // namespace nucleate::cpu
