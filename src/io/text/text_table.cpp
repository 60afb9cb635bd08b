#include "io/text/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <unordered_map>

#include "core/errors.hpp"
#include "io/text/cells.hpp"
#include "io/text/dialect.hpp"

namespace nucleate::io {
namespace {

/// With fewer rows, a count or all-different text could be chance.
constexpr std::size_t kRowsToTell = 10;

/// Truth values are spelled as in Python, which reads them all as the same.
std::string category_of(std::string_view cell) {
  std::string text = text_of(cell);
  return text == "TRUE" || text == "true"     ? "True"
         : text == "FALSE" || text == "false" ? "False"
                                              : text;
}

/// Turns the cells into a table, with what only all of a column's cells can tell.
class Assembler {
 public:
  Assembler(const Layout& layout, const Wishes& wishes, Roles roles, Cells cells)
      : layout_(layout),
        wishes_(wishes),
        roles_(std::move(roles)),
        cells_(std::move(cells)),
        width_(roles_.positions.size()) {}

  Table run() {
    table_.has_blanks = cells_.has_blanks;
    table_.columns.file_cols = layout_.cols;
    const std::size_t count = width_ - (wishes_.weights.empty() ? 0 : 1);
    for (std::size_t row = 0; count < width_ && row < cells_.rows; ++row)
      table_.weights.push_back(value(row, count));
    for (std::size_t place = 0; place < count; ++place) {
      take_column(place, /*is_last_chance=*/place + 1 == count && table_.columns.positions.empty());
    }
    close_gaps();
    for (std::size_t col = 0; col < layout_.cols; ++col) {
      const std::string_view kind = roles_.by_column[col].side_kind;
      const std::string name = layout_.names.empty() ? std::to_string(col) : layout_.names[col];
      if (!kind.empty())
        table_.side.push_back({name.empty() ? "id" : name, col, kind, std::move(cells_.kept[col])});
    }
    table_.notices = layout_.notices;
    std::ranges::move(cells_.notices, std::back_inserter(table_.notices));
    table_.values = {cells_.values.data(), cells_.rows, table_.columns.positions.size()};
    table_.owners.push_back(std::make_shared<Buffer<double>>(std::move(cells_.values)));
    return std::move(table_);
  }

 private:
  double& value(std::size_t row, std::size_t place) const {
    return cells_.values[row * width_ + place];
  }

  template <class Test>
  bool holds_for_all_rows(const Test& test) const {
    std::size_t row = 0;
    while (row < cells_.rows && test(row)) ++row;
    return row == cells_.rows;
  }

  void take_column(std::size_t place, bool is_last_chance) {
    const std::size_t col = roles_.positions[place];
    Role& role = roles_.by_column[col];
    const bool may_go = !role.is_asked_for && !is_last_chance && !wishes_.is_matrix;
    const bool is_named = !layout_.names.empty() && !layout_.names[col].empty();
    if (role.is_category) {
      std::vector<std::string> categories = encode(place, cells_.kept[col]);
      if (may_go && cells_.rows >= kRowsToTell && categories.size() == cells_.rows) {
        role.side_kind = "id";
        return;
      }
      table_.columns.categories[table_.columns.positions.size()] = std::move(categories);
    } else if (may_go && !(is_named && wishes_.keeps_empty_columns) &&
               holds_for_all_rows([&](auto row) { return std::isnan(value(row, place)); })) {
      if (is_named) role.side_kind = "empty";
      return;
    } else if (may_go && counts_rows(place)) {
      role.side_kind = "id";
      cells_.kept[col] = as_cells(place);
      return;
    }
    table_.columns.positions.push_back(col);
    if (!layout_.names.empty()) table_.columns.names.push_back(layout_.names[col]);
  }

  bool counts_rows(std::size_t place) const {
    const double first = value(0, place);
    return cells_.rows >= kRowsToTell && first == std::floor(first) && std::abs(first) < 1e15 &&
           holds_for_all_rows(
               [&](auto row) { return value(row, place) == first + static_cast<double>(row); });
  }

  Fields as_cells(std::size_t place) {
    const auto texts = std::make_shared<std::vector<std::string>>();
    for (std::size_t row = 0; row < cells_.rows; ++row) {
      texts->push_back(std::to_string(static_cast<std::int64_t>(value(row, place))));
    }
    table_.owners.push_back(texts);
    return {texts->begin(), texts->end()};
  }

  /// Numbers the categories as they first appear, after any that are known.
  std::vector<std::string> encode(std::size_t place, const Fields& cells) {
    std::vector<std::string> categories;
    if (wishes_.like != nullptr) categories = wishes_.like->categories.at(place);
    std::unordered_map<std::string, std::size_t> codes;
    for (std::size_t code = 0; code < categories.size(); ++code)
      codes.emplace(trimmed(categories[code]), code);
    for (std::size_t row = 0; row < cells_.rows; ++row) {
      std::string text = category_of(cells[row]);
      if (is_missing(cells[row]) && !codes.contains(text)) {
        value(row, place) = std::numeric_limits<double>::quiet_NaN();
        table_.has_blanks = true;
        continue;
      }
      const auto [entry, is_new] = codes.try_emplace(std::move(text), categories.size());
      if (is_new) categories.push_back(entry->first);
      value(row, place) = static_cast<double>(entry->second);
    }
    return categories;
  }

  void close_gaps() {
    const std::vector<std::size_t>& positions = table_.columns.positions;
    double* out = cells_.values.data();
    for (std::size_t row = 0; positions.size() < width_ && row < cells_.rows; ++row) {
      for (const std::size_t col : positions) *out++ = value(row, roles_.by_column[col].place);
    }
  }

  const Layout& layout_;
  const Wishes& wishes_;
  Roles roles_;
  Cells cells_;
  std::size_t width_;
  Table table_;
};

}  // namespace

Table parse_text(const FileBytes& file, const Wishes& wishes) {
  std::span<const std::string> known_names;
  if (wishes.like != nullptr) known_names = wishes.like->names;
  const Layout layout = find_layout(open_records(file.view()), wishes.has_header, known_names);
  if (Records rows = layout.body; !rows.next()) reject("there are no rows below the column names");
  const auto read = [&](Roles roles) {
    Cells cells = read_cells(file, layout, roles, wishes.n_threads);
    return Assembler(layout, wishes, std::move(roles), std::move(cells)).run();
  };
  constexpr std::size_t kSurveyedCells = 100'000;
  const Roles roles = find_roles(layout, wishes, std::max(kSurveyedCells, 20 * layout.cols));
  try {
    return read(roles);
  } catch (const std::invalid_argument&) {
    // The first rows may have misled, about a column's kind or the decimal mark.
    if (roles.is_from_all_rows) throw;
  }
  return read(find_roles(layout, wishes, std::numeric_limits<std::size_t>::max()));
}

}  // namespace nucleate::io
