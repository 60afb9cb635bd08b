#include "backend/cpu/workspace.hpp"

#include "core/arithmetic.hpp"

namespace nucleate::cpu {
namespace {

template <class T>
std::size_t bytes_for(std::size_t count) {
  return round_up(count * sizeof(T), kCacheLine);  // NOLINT(bugprone-sizeof-expression)
}

}  // namespace

template <class Place>
void Workspace::lay_out(const WorkspaceShape& shape, Place place) {
  const std::size_t slots = shape.max_slots + kFloatPadding;
  scratch_.max_visits = shape.max_visits;
  scratch_.max_slots = shape.max_slots;
  place(scratch_.active, shape.block_rows + kFloatPadding);
  place(scratch_.changes, shape.block_rows);
  place(distances_, shape.block_rows);
  place(converted_, shape.block_rows * shape.converted_bytes);
  place(scratch_.transposed, shape.transposed_bytes);
  if (shape.panels == 0) return;
  place(scratch_.centered, shape.code_bytes == 0 ? 0 : round_up(shape.cols, kFloatPadding));
  place(scratch_.group_values, kRowsInFlight * round_up(shape.panels, kFloatPadding));
  place(scratch_.request_ends, shape.panels);
  place(scratch_.visits, shape.max_visits);
  place(scratch_.full_requests, shape.max_visits);
  place(scratch_.codes, shape.max_visits * shape.code_bytes);
  place(scratch_.minima, slots);
  place(scratch_.slot_panels, slots + kFloatPadding);
  place(scratch_.scores, slots * kPanelWidth);
  place(scratch_.panel_requests, shape.panels * shape.max_visits);
}

std::size_t WorkspaceShape::bytes() const {
  std::size_t total = 0;
  Workspace().lay_out(*this,
                      [&]<class T>(T*&, std::size_t count) { total += bytes_for<T>(count); });
  return total;
}

Workspace::Workspace(const WorkspaceShape& shape) : memory_(shape.bytes()) {
  std::byte* next = memory_.data();
  lay_out(shape, [&]<class T>(T*& array, std::size_t count) {
    array = reinterpret_cast<T*>(next);
    next += bytes_for<T>(count);
  });
}

}  // namespace nucleate::cpu
