// What each column of a table is for, from its name and its cells.
#pragma once

#include "io/table.hpp"
#include "io/text/layout.hpp"
#include "io/text/numbers.hpp"

namespace nucleate::io {

struct Role {
  static constexpr std::size_t kUnused = ~std::size_t{0};

  std::size_t place = kUnused;  ///< Among the values.
  std::string_view side_kind;   ///< Empty unless it is kept aside.
  bool is_category = false;
  bool is_asked_for = false;  ///< Then it is used whatever its cells turn out to be.

  bool holds_numbers() const { return place != kUnused && !is_category; }
  bool keeps_cells() const { return is_category || !side_kind.empty(); }
};

struct Roles {
  std::vector<Role> by_column;
  std::vector<std::size_t> positions;  ///< Of the values. The weights, if any, come last.
  Notation notation;
  bool is_from_all_rows;
};

/// Looks at no more than `most_cells`, in whole rows.
Roles find_roles(const Layout& layout, const Wishes& wishes, std::size_t most_cells);

}  // namespace nucleate::io
