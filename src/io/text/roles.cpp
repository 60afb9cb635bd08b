#include "io/text/roles.hpp"

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "io/column_choice.hpp"

namespace nucleate::io {
namespace {

struct Census {
  std::array<std::size_t, 4> counts{};
  Notation notation;

  std::size_t operator[](CellKind kind) const { return counts[static_cast<int>(kind)]; }
  /// A minority of other cells are mistakes, which must not cost the column.
  bool is_numeric() const {
    return (*this)[CellKind::number] >= (*this)[CellKind::text] + (*this)[CellKind::date];
  }
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

/// Identifiers and dates that are written as numbers would dominate the distances.
std::string_view kind_by_name(const std::vector<std::string>& names, std::size_t col) {
  const std::string& name = names[col];
  const bool is_leading_blank =
      name.empty() && col < 4 && names[col / 2].empty() && names[0].empty();
  constexpr const char* kGaps = " _.-";
  const std::string lower = lower_case(name);
  const std::string_view first_word = std::string_view(lower).substr(0, lower.find_first_of(kGaps));
  const std::string_view last_word = std::string_view(lower).substr(lower.find_last_of(kGaps) + 1);
  const bool ends_in_id = name.ends_with("Id") ||
                          (name.ends_with("ID") && name.size() > 2 && name[name.size() - 3] >= 'a');
  if (ends_in_id || first_word == "id" || last_word == "id" || is_leading_blank ||
      lower.starts_with("unnamed: 0") ||
      is_one_of(lower, {"#", "index", "idx", "row", "rownames", "row.names", "userid", "customerid",
                        "zip", "zipcode", "zip code", "zip_code", "postcode", "phone"})) {
    return "id";
  }
  return is_one_of(last_word, {"date", "timestamp"}) ? "date" : "";
}

std::string_view side_kind(const Layout& layout, const Wishes& wishes, const Census& census,
                           std::size_t col) {
  if (wishes.is_matrix && col > 0) return "";
  if (!layout.names.empty()) {
    const std::string_view kind = kind_by_name(layout.names, col);
    if (!kind.empty() && layout.cols > 1) return kind;
  }
  if (census.is_numeric()) return "";
  return census[CellKind::date] > census[CellKind::text] ? "date" : "text";
}

void check_some_are_used(const Roles& roles) {
  if (!roles.positions.empty()) return;
  const bool has_text = std::ranges::contains(roles.by_column, "text", &Role::side_kind);
  reject("no column of numbers is left to cluster",
         has_text ? "; kmedoids --metric gower takes text" : "");
}

}  // namespace

Roles find_roles(const Layout& layout, const Wishes& wishes, std::size_t most_cells) {
  const std::size_t cols = layout.cols;
  std::vector<Census> censuses(cols);
  Records rows = layout.body;
  Fields fields;
  for (std::size_t cells = 0; cells < most_cells && rows.next(); cells += cols) {
    layout.split(rows, fields);
    for (std::size_t col = 0; col < cols; ++col) {
      ++censuses[col].counts[static_cast<int>(kind_of(fields[col]))];
      censuses[col].notation.observe(fields[col]);
    }
  }
  Roles roles{std::vector<Role>(cols), {}, Notation(rows.dialect().separator), !rows.next()};
  const auto find = [&](std::span<const std::string> list) {
    return find_columns(list, layout.names, cols);
  };
  std::vector<bool> is_declared(cols);
  for (const std::size_t col : find(wishes.categorical)) is_declared[col] = true;
  std::vector<std::size_t> weights;
  if (!wishes.weights.empty()) weights = find({&wishes.weights, 1});
  if (weights.size() > 1) reject("the weights must be one column, not ", weights.size());
  for (std::size_t col = 0; col < cols; ++col) {
    const std::string_view kind = side_kind(layout, wishes, censuses[col], col);
    roles.by_column[col].side_kind = kind;
    const bool is_usual = kind.empty() || is_declared[col] || (wishes.takes_text && kind == "text");
    if (is_usual && !std::ranges::contains(weights, col)) roles.positions.push_back(col);
  }
  roles.positions = choose_columns(wishes, layout.names, cols, std::move(roles.positions));
  if (!weights.empty()) std::erase(roles.positions, weights[0]);
  check_some_are_used(roles);
  for (const std::size_t col : find(wishes.ignored)) roles.by_column[col] = {};
  roles.positions.insert(roles.positions.end(), weights.begin(), weights.end());
  for (std::size_t place = 0; place < roles.positions.size(); ++place) {
    const std::size_t col = roles.positions[place];
    const Census& census = censuses[col];
    const bool is_weight = std::ranges::contains(weights, col);
    const bool is_text = is_declared[col] ? census[CellKind::text] + census[CellKind::date] > 0
                                          : !census.is_numeric();
    roles.by_column[col] = {.place = place,
                            .is_category = wishes.like != nullptr
                                               ? wishes.like->categories.contains(place)
                                               : wishes.takes_text && is_text && !is_weight,
                            .is_asked_for = wishes.like != nullptr || !wishes.columns.empty() ||
                                            is_declared[col] || is_weight};
    if (roles.by_column[col].holds_numbers()) roles.notation.merge(census.notation);
  }
  if (wishes.decimal_mark != 0) roles.notation.declare(wishes.decimal_mark);
  return roles;
}

}  // namespace nucleate::io
