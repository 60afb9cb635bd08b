#pragma once

#include <memory>

#include "backend/cpu/passes.hpp"
#include "backend/cpu/row_store.hpp"

namespace nucleate::cpu {

/// A fit uses the store's tree. A query makes small ones as it goes, each within a core's cache.
template <class T>
std::unique_ptr<Assigner> make_tree_assigner(RowStore<T>& store);

}  // namespace nucleate::cpu
