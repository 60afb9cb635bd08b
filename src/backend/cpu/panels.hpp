#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

/// Centres packed for a method. Only the panels with a centre that moved are packed again.
template <class T>
class Panels {
 public:
  Panels(RowStore<T>& store, std::size_t count);

  /// Places the centres in this order instead of by index.
  void reorder(std::span<const std::int32_t> order);
  std::span<const std::int32_t> order() const { return at_position_; }

  /// `moved` lists the centres that differ from those of the last call.
  Centers<T> pack(Method method, const T* values, std::span<const std::size_t> moved = {});

 private:
  RowStore<T>& store_;
  std::vector<std::int32_t> at_position_;
  std::vector<std::int32_t> position_of_;
  Buffer<std::byte> packed_;
  std::optional<Method> packed_for_;
};

}  // namespace nucleate::cpu
