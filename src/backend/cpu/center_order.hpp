#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

/// An order in which neighbouring centres are at much the same distance from any row, so that one
/// bound serves a whole group well. In few dimensions that means near each other. In many, centres
/// differ mostly in how far they lie from the middle, which also tells how fast they move.
template <class T>
std::vector<std::int32_t> order_centers(const RowStore<T>& store, const T* centers);

}  // namespace nucleate::cpu
