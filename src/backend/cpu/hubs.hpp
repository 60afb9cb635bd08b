// One pass against thousands of centres, skipping those that cannot be nearest. Some centres serve
// as hubs. A row at a from its nearest hub has its nearest centre within 2a of that hub.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backend/cpu/panels.hpp"

namespace nucleate::cpu {

template <class T>
class Hubs {
 public:
  /// Whether a few rows suggest that most centres would be skipped. That takes clustered rows, or
  /// few true dimensions.
  static bool would_pay(RowStore<T>& store, const T* centers);

  /// The plan must have hubs, and the method panels.
  Hubs(RowStore<T>& store, Method method, const T* centers);

  void assign(std::span<std::int32_t> labels);

 private:
  struct Traveller {
    std::int32_t hub;
    float reach;
    std::size_t row;
    bool operator<(const Traveller& other) const {
      return std::pair(reach, row) < std::pair(other.reach, other.row);
    }
  };
  /// One worker's copies of some rows, and of the panels within their reach.
  struct Desk {
    std::vector<T> rows;
    std::vector<std::int32_t> labels;
    std::vector<std::int32_t> at_position;
    Buffer<std::byte> panels;
  };

  std::vector<Traveller> list_rows(const Centers<T>& hubs, std::span<std::int32_t> labels);
  std::vector<std::int32_t> order_by_hub(const Centers<T>& hubs);
  void measure_gaps();
  Centers<T> within(const Traveller& farthest, const Centers<T>& all, Desk& desk) const;

  RowStore<T>& store_;
  Method method_;
  const T* centers_;
  std::size_t cols_;
  std::size_t count_;
  std::vector<T> hubs_;
  Panels<T> panels_;
  std::vector<float> gaps_;  ///< [hub][panel]: the distance to the nearest of its centres.
};

}  // namespace nucleate::cpu
