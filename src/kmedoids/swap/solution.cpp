#include "kmedoids/swap/solution.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace nucleate {
namespace {

constexpr std::size_t kSlotRun = 32;

/// `amount` if `condition`, or else 0. Compilers turn plainer forms into branches, which here would
/// be guessed wrong half the time.
std::int64_t only_if(bool condition, std::int64_t amount) {
  return amount & -static_cast<std::int64_t>(condition);
}

}  // namespace

/// Changes clients' lists, and brings the totals up to date when it ends. It holds what the inner
/// loops need where their stores cannot alias it.
class Solution::Editor {
 public:
  explicit Editor(Solution& solution)
      : solution_(solution),
        horizons_(solution.horizons_->limits()),
        services_(solution.services_.data()),
        few_(solution.few_.data()),
        removals_(solution.removals_.data()),
        is_run_changed_(solution.is_run_changed_.data()),
        no_slot_(solution.sites_.size()),
        slot_bits_(std::bit_width(no_slot_)) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;

  ~Editor() {
    solution_.loss_ += loss_change_;
    solution_.find_cheapest_slot();
  }

  void clear(Index client) {
    while (services_[client].link != kEnd) solution_.take_link(client, 0);
    const Key horizon = key_of(horizons_[client], no_slot_);
    set(client, {horizon, horizon, horizon, horizon});
  }

  [[gnu::always_inline]] void list(Index client, Ticks cost, Index slot) {
    Key key = key_of(cost, slot);
    Few few = few_[client];
    for (Key& kept : few) {
      const Key exchange = only_if(key < kept, key - kept);
      kept += exchange;
      key -= exchange;
    }
    if (slot_of(key) != no_slot_) solution_.add_link(client, key);
    set(client, few);
  }

  [[gnu::always_inline]] void unlist(Index client, Ticks cost, Index slot) {
    const Key key = key_of(cost, slot);
    const Key next = services_[client].link == kEnd ? key_of(horizons_[client], no_slot_)
                                                    : solution_.take_link(client, key);
    const auto after = [&](Key kept, Key following) {
      return kept + only_if(kept >= key, following - kept);
    };
    const auto [a, b, c, d] = few_[client];
    set(client, {after(a, b), after(b, c), after(c, d), after(d, next)});
  }

 private:
  Key key_of(Ticks cost, std::size_t slot) const {
    return cost << slot_bits_ | static_cast<Key>(slot);
  }
  Index slot_of(Key key) const { return static_cast<Index>(key & ((Key{1} << slot_bits_) - 1)); }

  [[gnu::always_inline]] void set(Index client, const Few& few) {
    few_[client] = {few[0], few[1], few[2], few[3]};
    Service& service = services_[client];
    const Ticks first = few[0] >> slot_bits_;
    const Ticks second = few[1] >> slot_bits_;
    loss_change_ += first - service.first;
    add_to_removal(service.slot, service.first - service.second);
    add_to_removal(slot_of(few[0]), second - first);
    service.first = first;
    service.second = second;
    service.slot = slot_of(few[0]);
  }

  void add_to_removal(Index slot, Ticks change) {
    removals_[slot] += change;
    is_run_changed_[slot / kSlotRun] = 1;
  }

  Solution& solution_;
  const Ticks* const horizons_;
  Service* const services_;
  Few* const few_;
  Ticks* const removals_;
  std::uint8_t* const is_run_changed_;
  const std::size_t no_slot_;
  const int slot_bits_;
  Ticks loss_change_ = 0;
};

Solution::Solution(const Horizons& horizons, const Columns& columns, std::size_t site_count,
                   std::vector<Index> sites, std::size_t fixed)
    : horizons_(&horizons),
      columns_(&columns),
      sites_(std::move(sites)),
      is_open_(site_count),
      services_(horizons.clients(), {0, 0, 0, kEnd}),
      few_(horizons.clients()),
      removals_(sites_.size() + 1),
      cheapest_in_run_(sites_.size() / kSlotRun + 1),
      is_run_changed_(cheapest_in_run_.size(), 1) {
  std::fill_n(removals_.begin(), fixed, kTooManyTicks);
  removals_.back() = 2 * kTooManyTicks;
  Editor editor(*this);
  for (Index client = 0; client < services_.size(); ++client) editor.clear(client);
  std::vector<Entry> scratch;
  for (Index slot = 0; slot < sites_.size(); ++slot) {
    is_open_[sites_[slot]] = 1;
    for (const Entry entry : columns.read(sites_[slot], scratch))
      editor.list(entry.client, entry.cost, slot);
  }
}

Standing Solution::standing() const {
  return {services_, horizons_->ticks_per_cost(), horizons_->radii(), removals_,
          removals_[cheapest_slot_]};
}

Swap Solution::best_swap(Index site, SwapScratch& scratch) const {
  const Column column = columns_->read(site, scratch.column);
  scratch.spared.resize(removals_.size());
  const Service* const services = services_.data();
  Ticks* const spared = scratch.spared.data();
  Ticks gain = 0;
  for (const Entry entry : column) {
    const Service& service = services[entry.client];
    const Relief relief = relief_of(service, entry.cost);
    gain += relief.gain;
    spared[service.slot] += relief.spared;
  }

  Swap best{-removals_[cheapest_slot_], cheapest_slot_};
  const auto consider = [&](Index slot) {
    const Ticks profit = std::exchange(spared[slot], 0) - removals_[slot];
    if (profit > best.profit || (profit == best.profit && slot < best.slot)) best = {profit, slot};
  };
  if (sites_.size() < 2 * column.size()) {
    for (Index slot = 0; slot < sites_.size(); ++slot) consider(slot);
  } else {
    for (const Entry entry : column) consider(services[entry.client].slot);
  }
  return {best.profit + gain, best.slot};
}

void Solution::swap(Index site, Index slot, SwapScratch& scratch) {
  const Index closed = std::exchange(sites_[slot], site);
  is_open_[closed] = 0;
  is_open_[site] = 1;
  Editor editor(*this);
  for (const Entry entry : columns_->read(closed, scratch.column))
    editor.unlist(entry.client, entry.cost, slot);
  for (const Entry entry : columns_->read(site, scratch.column))
    editor.list(entry.client, entry.cost, slot);
}

void Solution::relist(Indices clients, const Nearest& nearest) {
  Editor editor(*this);
  for (std::size_t i = 0; i < clients.size(); ++i) {
    editor.clear(clients[i]);
    for (std::size_t at = i * nearest.depth; at < (i + 1) * nearest.depth; ++at) {
      const Ticks cost = horizons_->ticks(clients[i], nearest.costs[at]);
      if (cost < (*horizons_)[clients[i]]) editor.list(clients[i], cost, nearest.slots[at]);
    }
  }
}

void Solution::add_link(Index client, Key key) {
  if (free_link_ == kEnd) {
    free_link_ = static_cast<Index>(links_.size());
    links_.push_back({0, kEnd});
  }
  ++link_count_;
  const Index added = std::exchange(free_link_, links_[free_link_].next);
  Index* place = &services_[client].link;
  while (*place != kEnd && links_[*place].key < key) place = &links_[*place].next;
  links_[added] = {key, std::exchange(*place, added)};
}

Solution::Key Solution::take_link(Index client, Key key) {
  Index* place = &services_[client].link;
  while (links_[*place].key < key) place = &links_[*place].next;
  --link_count_;
  Link& taken = links_[*place];
  free_link_ = std::exchange(*place, std::exchange(taken.next, free_link_));
  return taken.key;
}

void Solution::find_cheapest_slot() {
  const auto removal = [&](Index slot) { return removals_[slot]; };
  for (std::size_t run = 0; run < cheapest_in_run_.size(); ++run) {
    if (std::exchange(is_run_changed_[run], 0) == 0) continue;
    const Ticks* const first = &removals_[run * kSlotRun];
    const Ticks* const end = first + std::min(kSlotRun, removals_.size() - run * kSlotRun);
    Ticks least = *first;
    for (const Ticks* at = first; at < end; ++at) least = std::min(least, *at);
    cheapest_in_run_[run] = static_cast<Index>(std::find(first, end, least) - removals_.data());
  }
  cheapest_slot_ = std::ranges::min(cheapest_in_run_, {}, removal);
}

}  // namespace nucleate
