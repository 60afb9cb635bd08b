#include "core/sorting.hpp"

#include <bit>
#include <cstdint>

#include "core/buffer.hpp"

namespace nucleate {
namespace {

constexpr std::size_t kShortRun = 24;

/// Ordered as the keys are, with -0 as 0.
std::uint64_t rank_of(double key) {
  const auto bits = std::bit_cast<std::int64_t>(key + 0.0);
  return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | INT64_MIN));
}

void insertion_sort(std::span<Keyed> items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Keyed item = items[i];
    std::size_t at = i;
    for (; at > 0 && item.key < items[at - 1].key; --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

/// Even buckets suit most data. Those of alternate levels go by the keys' bits instead, which
/// bounds the depth whatever the spread.
void sort_run(std::span<Keyed> items, Keyed* spare, bool by_bits, Workers& workers) {
  double low = items.front().key;
  double high = low;
  for (const Keyed& item : items) {
    low = std::min(low, item.key);
    high = std::max(high, item.key);
  }
  if (low == high) return;
  const unsigned bits = items.size() > 8192 ? 11 : std::bit_width(items.size());
  const std::size_t buckets = std::size_t{1} << bits;
  std::vector<std::size_t> ends;
  const auto distribute = [&](auto bucket_of) {
    sort_into_buckets(
        items.size(), buckets, [=](std::size_t i) { return bucket_of(items[i].key); },
        [=](std::size_t i, std::size_t position) { spare[position] = items[i]; }, ends, workers);
  };
  if (by_bits || high - low < 1e-300) {
    const std::uint64_t first = rank_of(low);
    const unsigned shift = std::bit_width((rank_of(high) - first) >> bits);
    distribute([=](double key) { return (rank_of(key) - first) >> shift; });
  } else {
    const double scale = static_cast<double>(buckets - 1) / (high - low);
    distribute([=](double key) { return static_cast<std::int64_t>((key - low) * scale); });
  }
  workers.for_ranges({buckets, 30 * items.size() / buckets}, [&](Range range) {
    Workers alone = workers.lane();
    const std::size_t first = range.begin == 0 ? 0 : ends[range.begin - 1];
    const std::span<Keyed> all = items.subspan(first, ends[range.end - 1] - first);
    std::copy_n(spare + first, all.size(), all.begin());
    for (std::size_t bucket = range.begin, begin = first; bucket < range.end;) {
      const std::size_t size = ends[bucket++] - begin;
      if (size > kShortRun) sort_run(items.subspan(begin, size), spare + begin, !by_bits, alone);
      begin += size;
    }
    insertion_sort(all);
  });
}

}  // namespace

void sort_by_key(std::span<Keyed> items, Workers& workers) {
  if (items.size() <= kShortRun) return insertion_sort(items);
  const Buffer<Keyed> spare(items.size());
  sort_run(items, spare.data(), /*by_bits=*/false, workers);
}

}  // namespace nucleate
