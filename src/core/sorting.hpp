// Stable sorts in about linear time, whose results do not depend on the threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/workers.hpp"

namespace nucleate {

/// A counting sort: calls `place(item, position)` for each of `count` items. `bucket_of(item)` is
/// called twice. Leaves the end of each bucket in `ends`.
template <class Count, class BucketOf, class Place>
void sort_into_buckets(std::size_t count, std::size_t buckets, BucketOf bucket_of, Place place,
                       std::vector<Count>& ends, Workers& workers) {
  constexpr std::size_t kLongestPart = std::size_t{1} << 22;
  const std::size_t parts =
      std::max(std::min(workers.count(), count / std::max(4 * buckets, 8192UL)),
               1 + count / std::max(kLongestPart, 64 * buckets));
  const auto for_items = [&](auto visit) {
    const auto run = [&](Range range) {
      for (std::size_t part = range.begin; part < range.end; ++part) {
        Count* next = &ends[part * buckets];
        const std::size_t end = count * (part + 1) / parts;
        for (std::size_t i = count * part / parts; i < end; ++i) visit(i, next[bucket_of(i)]++);
      }
    };
    parts == 1 ? run({0, 1, 0}) : workers.for_ranges({parts, 4 * count / parts}, run);
  };
  ends.assign(parts * buckets, 0);
  for_items([](std::size_t, Count) {});
  Count reached = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (std::size_t part = 0; part < parts; ++part) {
      reached += std::exchange(ends[part * buckets + bucket], reached);
    }
  }
  for_items(place);
  ends.erase(ends.begin(), ends.end() - static_cast<std::ptrdiff_t>(buckets));
}

/// Sorts the items, and drops repeats.
template <class Item>
void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

struct Keyed {
  double key;  ///< Not NaN.
  std::size_t row;
};

/// By rising key. Takes as much memory again.
void sort_by_key(std::span<Keyed> items, Workers& workers);

}  // namespace nucleate
