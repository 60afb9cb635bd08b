#include "kmedoids/swap/table_search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/chained_sum.hpp"
#include "kmedoids/labeller.hpp"

namespace nucleate {
namespace {

constexpr double kUnserved = std::numeric_limits<double>::infinity();

struct TableSwap {
  double loss = kUnserved;  ///< After it.
  Index site = kNoSite;
  Index slot = 0;
  double next_loss = kUnserved;  ///< With the next best site.
};

/// Open sites, with each client's two cheapest.
class TableSolution {
 public:
  TableSolution(const CostProblem& problem, std::vector<Index> sites)
      : table_(problem.table),
        weights_(&problem.weights),
        sites_(std::move(sites)),
        is_open_(problem.clients()),
        cheapest_{std::vector(problem.clients(), kUnserved),
                  std::vector(problem.clients(), kUnserved), std::vector<Index>(problem.clients())},
        second_slots_(problem.clients()),
        touched_(problem.clients()) {
    const std::size_t clients = problem.clients();
    // Block by block, so that each is loaded once.
    std::vector<Index> slots(sites_.size());
    std::ranges::iota(slots, 0);
    std::ranges::sort(slots, {}, [&](Index slot) { return sites_[slot]; });
    for (const Index slot : slots) {
      is_open_[sites_[slot]] = 1;
      const CostTable::Column column = table_->column(sites_[slot]);
      for (Index i = 0; i < clients; ++i) offer(i, slot, column[i] * (*weights_)[i]);
    }
    add_up();
  }

  const std::vector<Index>& sites() const { return sites_; }
  bool is_perfect() const { return loss_ == 0; }

  /// As in `Outcome`: ties stay unknown.
  std::vector<Index> known_sites() const {
    std::vector<Index> known(is_open_.size(), kNoSite);
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (cheapest_.firsts[i] < cheapest_.seconds[i]) known[i] = sites_[cheapest_.slots[i]];
    }
    return known;
  }

  /// Makes a block's best swap, for as long as another looked helpful too. Returns whether any did.
  bool take_swaps(std::size_t block) {
    for (bool has_swapped = false;; has_swapped = true) {
      const TableSwap swap = best_swap(block);
      if (!is_beaten_by(swap.loss)) return has_swapped;
      const bool has_more = is_beaten_by(swap.next_loss);
      make(swap);
      if (!has_more) return true;
    }
  }

 private:
  /// Whether a loss is lower than this one by more than the rounding of both.
  bool is_beaten_by(double loss) const {
    return loss < loss_ * (1 - 0x1p-51 * static_cast<double>(is_open_.size()));
  }

  /// Among the closed sites of a block; of equals, the first.
  TableSwap best_swap(std::size_t block) const {
    const auto [losses, slots] = table_->weigh(block, cheapest_, sites_.size(), *weights_);
    const std::size_t first = block * CostTable::kBlock;
    TableSwap best;
    for (std::size_t i = 0; i < std::min(losses.size(), is_open_.size() - first); ++i) {
      if (is_open_[first + i] != 0) continue;
      best.next_loss = std::min(best.next_loss, std::max(losses[i], best.loss));
      if (losses[i] >= best.loss) continue;
      best = {losses[i], static_cast<Index>(first + i), static_cast<Index>(slots[i]),
              best.next_loss};
    }
    return best;
  }

  void make(const TableSwap& swap) {
    is_open_[std::exchange(sites_[swap.slot], swap.site)] = 0;
    is_open_[swap.site] = 1;
    const CostTable::Column column = table_->column(swap.site);
    // Listed first, since which clients it touches is hard to predict.
    std::size_t count = 0;
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      touched_[count] = static_cast<Index>(i);
      const bool is_near = column[i] * (*weights_)[i] < cheapest_.seconds[i];
      const bool had_slot = had(i, swap.slot);
      count += static_cast<std::size_t>(is_near | had_slot);
    }
    for (const Index client : std::span(touched_).first(count)) {
      const double cost = column[client] * (*weights_)[client];
      had(client, swap.slot) ? replace(client, swap.slot, cost) : offer(client, swap.slot, cost);
    }
    add_up();
  }

  bool had(std::size_t client, Index slot) const {
    const bool was_first = cheapest_.slots[client] == slot;
    const bool was_second = second_slots_[client] == slot;
    return was_first | was_second;
  }

  void offer(Index client, Index slot, double cost) {
    if (cost >= cheapest_.seconds[client]) return;
    if (cost < cheapest_.firsts[client]) {
      std::swap(cost, cheapest_.firsts[client]);
      std::swap(slot, cheapest_.slots[client]);
    }
    cheapest_.seconds[client] = cost;
    second_slots_[client] = slot;
  }

  /// For a client that had the slot's last site among its two.
  void replace(Index client, Index slot, double cost) {
    if (cost > cheapest_.seconds[client]) return serve_afresh(client);
    if (cheapest_.slots[client] == slot) {
      cheapest_.firsts[client] = cheapest_.seconds[client];
      cheapest_.slots[client] = second_slots_[client];
    }
    cheapest_.seconds[client] = kUnserved;
    offer(client, slot, cost);
  }

  void serve_afresh(Index client) {
    const double weight = (*weights_)[client];
    std::pair<double, Index> first{kUnserved, 0};
    std::pair<double, Index> second = first;
    for (Index slot = 0; slot < sites_.size(); ++slot) {
      const double cost = table_->at(client, sites_[slot]) * weight;
      if (cost >= second.first) continue;
      second = {cost, slot};
      if (cost < first.first) std::swap(first, second);
    }
    std::tie(cheapest_.firsts[client], cheapest_.slots[client]) = first;
    std::tie(cheapest_.seconds[client], second_slots_[client]) = second;
  }

  void add_up() {
    loss_ = chained_sum(is_open_.size(), [&](std::size_t i) { return cheapest_.firsts[i]; });
    if (loss_ > 0) check_searchable(loss_);
  }

  CostTable* table_;
  const Weights* weights_;
  std::vector<Index> sites_;
  std::vector<std::uint8_t> is_open_;
  TwoCheapest cheapest_;
  std::vector<Index> second_slots_;
  std::vector<Index> touched_;
  double loss_ = 0;
};

}  // namespace

bool suits_table(const CostInput& input, std::size_t rows, std::size_t slots) {
  // Screens cost more to set up for rows. With many slots, columns are short and few pairs matter.
  const std::size_t most_rows = std::holds_alternative<RowCosts>(input) ? 1200 : 900;
  return rows <= most_rows && rows * slots <= 120'000;
}

MemoryNeeds table_search_needs(std::size_t rows, std::size_t slots) {
  // The solution, or the seeding before it; and the labels.
  return {96 * rows + 24 * slots, 0};
}

Outcome table_search(const CostProblem& problem, std::vector<Index> start, std::size_t max_passes) {
  TableSolution solution(problem, std::move(start));
  const std::size_t blocks = ceil_div(problem.clients(), CostTable::kBlock);
  std::size_t steps = 0;
  std::size_t quiet = 0;  // Blocks in a row that are known to have no swap that helps.
  const auto has_converged = [&] { return quiet == blocks || solution.is_perfect(); };
  for (; !has_converged() && steps / blocks < max_passes; ++steps) {
    if (steps % blocks == 0) report_loss(problem, solution.sites());
    problem.workers.report({"swapping", steps % blocks, blocks});
    quiet = solution.take_swaps(steps % blocks) ? 0 : quiet + 1;
  }
  return {solution.sites(), solution.known_sites(),
          std::max<std::size_t>(ceil_div(steps, blocks), 1),
          has_converged() ? StopReason::converged : StopReason::max_iter};
}

}  // namespace nucleate
