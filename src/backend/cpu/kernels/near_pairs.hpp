// Picks out the pairs that are near enough to matter, without a branch.
#pragma once

#include "backend/cpu/kernels/bound_reader.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// Cutting off bits only lowers a bound.
NUCLEATE_INLINE Ints without_place(Floats bounds) {
  return Ints(bounds) & ~static_cast<std::int32_t>(kPlaceMask);
}

template <class T>
std::uint32_t near_by_client(const Lines lines, PairList& shared_list) {
  PairList list = shared_list;
  BoundReader<T> reader(lines.unit);
  for (std::size_t line = 0; line < lines.count; ++line) {
    const auto* values = static_cast<const T*>(lines.values[line]);
    const auto* ahead = static_cast<const T*>(lines.values[line + lines.ahead]);
    const auto limit = splat<Floats>(lines.limits[line]);
    const auto client = splat<Ints>(static_cast<std::int32_t>(lines.clients[line]));
    Ints places = lane_indices<Ints>() + static_cast<std::int32_t>(lines.first_place);
    for_vectors(lines.length, ahead, [&](std::size_t at, auto... count) {
      const Floats bounds = reader.read(values + at, count...);
      const unsigned near = bits_of(bounds < limit);
      store(list.clients + list.size, client);
      store(list.codes + list.size, compress(without_place(bounds) | places, near));
      list.size += __builtin_popcount(near);
      places += static_cast<std::int32_t>(kLanes<Ints>);
    });
  }
  shared_list.size = list.size;
  return reader.largest_word();
}

template <class T>
std::uint32_t near_by_site(const Lines lines, PairList& shared_list) {
  PairList list = shared_list;
  BoundReader<T> reader(lines.unit);
  const auto part = []<class V>(V, const auto* values, auto... count) {
    if constexpr (sizeof...(count) == 0) {
      return load<V>(values);
    } else {
      return load_first<V>(reinterpret_cast<const Lane<V>*>(values), count...);
    }
  };
  for (std::size_t line = 0; line < lines.count; ++line) {
    const auto* values = static_cast<const T*>(lines.values[line]);
    const auto place = static_cast<std::int32_t>(lines.first_place + line);
    for_vectors(lines.length, values + lines.length, [&](std::size_t at, auto... count) {
      const Floats bounds = reader.read(values + at, count...);
      const unsigned near = bits_of(bounds < part(Floats{}, lines.limits + at, count...));
      store(list.clients + list.size, compress(part(Ints{}, lines.clients + at, count...), near));
      store(list.codes + list.size, compress(without_place(bounds) | place, near));
      list.size += __builtin_popcount(near);
    });
  }
  shared_list.size = list.size;
  return reader.largest_word();
}

}  // namespace nucleate::cpu::NUCLEATE_SET
