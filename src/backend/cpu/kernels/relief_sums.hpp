// Adds up the reliefs of all pairs, near or not. With few slots a large share are near, and this is
// quicker than picking them out.
#pragma once

#include "backend/cpu/kernels/bound_reader.hpp"
#include "backend/cpu/kernels/transpose.hpp"

namespace nucleate::cpu::NUCLEATE_SET {

/// One client's part.
class ReliefAdder {
 public:
  NUCLEATE_INLINE ReliefAdder(const ReliefSums& sums, std::uint32_t client, std::size_t first_place)
      : service_(sums.services[client]),
        firsts_(sums.sums + 2 * sums.width * service_.slot + first_place),
        seconds_(firsts_ + sums.width) {}

  NUCLEATE_INLINE void add(std::size_t at, Floats bounds) const {
    const Floats ticks = bounds * service_.ticks_per_bound;
    store(firsts_ + at, load<Floats>(firsts_ + at) + max(service_.first - ticks, Floats{}));
    store(seconds_ + at, load<Floats>(seconds_ + at) + max(service_.second - ticks, Floats{}));
  }

 private:
  RoughService service_;
  float* firsts_;
  float* seconds_;
};

template <class T>
std::uint32_t add_by_client(const Lines lines, const ReliefSums sums) {
  BoundReader<T> reader(lines.unit);
  for (std::size_t line = 0; line < lines.count; ++line) {
    __builtin_prefetch(sums.services + lines.clients[line]);
  }
  for (std::size_t line = 0; line < lines.count; ++line) {
    const auto* values = static_cast<const T*>(lines.values[line]);
    const auto* ahead = static_cast<const T*>(lines.values[line + lines.ahead]);
    const ReliefAdder adder(sums, lines.clients[line], lines.first_place);
    for_vectors(lines.length, ahead, [&](std::size_t at, auto... count) {
      adder.add(at, reader.read(values + at, count...));
    });
  }
  return reader.largest_word();
}

template <class T>
std::uint32_t add_by_site(const Lines lines, const ReliefSums sums) {
  constexpr std::size_t kClients = 128 / sizeof(T);
  BoundReader<T> reader(lines.unit);
  for (std::size_t first = 0; first < lines.length; first += kClients) {
    const std::size_t count = min(kClients, lines.length - first);
    const T* columns[kPanelWidth];
    for (std::size_t line = 0; line < kPanelWidth; ++line) {
      columns[line] = static_cast<const T*>(lines.values[min(line, lines.count - 1)]) + first;
      prefetch_run<kClients * sizeof(T)>(columns[line] + 4 * kClients);
    }
    alignas(64) T turned[kClients][kPanelWidth];
    for (std::size_t line = 0; line < kPanelWidth; line += kLanes<Native<T>>) {
      transpose(columns + line, count, &turned[0][line], kPanelWidth);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const ReliefAdder adder(sums, lines.clients[first + i], lines.first_place);
      NUCLEATE_UNROLL
      for (std::size_t at = 0; at < kPanelWidth; at += kLanes<Floats>) {
        adder.add(at, reader.read(turned[i] + at));
      }
    }
  }
  return reader.largest_word();
}

}  // namespace nucleate::cpu::NUCLEATE_SET
