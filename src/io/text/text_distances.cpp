#include "io/text/text_distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/typed_rows.hpp"
#include "io/quote.hpp"
#include "io/text/dialect.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_table.hpp"

namespace nucleate::io {
namespace {

/// Rows that need not be of one length, without their blanks.
struct Ragged {
  Fields header;
  Fields labels;
  std::vector<std::size_t> lines;
  std::vector<std::vector<double>> rows;

  void add(std::span<const std::string_view> fields, std::size_t first_col, std::size_t line,
           const Notation& notation) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const double value = notation.read(fields[i], line, first_col + i);
      if (!std::isnan(value)) rows.back().push_back(value);
    }
  }
};

bool is_text(std::string_view field) { return kind_of(field) > CellKind::number; }
std::size_t count_numbers(const Line& line) {
  return std::ranges::count_if(line.fields, is_number);
}

Notation notation_of(const std::vector<Line>& lines) {
  Notation notation(lines[0].before.dialect().separator);
  for (const Line& line : lines) {
    for (const std::string_view field : line.fields) notation.observe(field);
  }
  return notation;
}

void set_names(Table& table, Fields names) {
  table.side.clear();
  if (!names.empty()) table.side.push_back({"name", 0, "id", std::move(names)});
}

/// A square stays so. A triangle is condensed: lower or upper, with a diagonal of zeros or without.
Table from_ragged(Ragged ragged) {
  auto& rows = ragged.rows;
  if (rows.empty()) reject("there are no rows");
  const bool is_square = rows.size() > 1 && rows[0].size() == rows[1].size();
  const bool is_lower = rows.size() == 1 || rows[0].size() < rows[1].size();
  const std::size_t shortest = (is_lower ? rows.front() : rows.back()).empty() ? 0 : 1;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t due =
        is_square ? rows.size() : shortest + (is_lower ? i : rows.size() - 1 - i);
    if (rows[i].size() == due) continue;
    reject("line ", ragged.lines[i], " has ", rows[i].size(), " distances, where a ",
           is_square ? "square" : "triangle", " of ", rows.size(), " rows has ", due);
  }
  const bool has_diagonal =
      !is_square && shortest == 1 && std::ranges::all_of(rows, [&](const auto& row) {
        return (is_lower ? row.back() : row.front()) == 0;
      });
  if (!is_square && shortest == 1 && !has_diagonal) {  // The row without distances was left out.
    rows.emplace(is_lower ? rows.begin() : rows.end());
    if (!ragged.labels.empty() && ragged.header.empty() && is_lower)
      reject("the first row's name is missing");
    if (!ragged.labels.empty() && !ragged.header.empty()) {
      ragged.labels.insert(is_lower ? ragged.labels.begin() : ragged.labels.end(),
                           is_lower ? ragged.header.front() : ragged.header.back());
    }
  }
  const std::size_t n = rows.size();
  const auto values = std::make_shared<std::vector<double>>();
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = is_square ? 0 : i + 1; j < n; ++j) {
      values->push_back(is_square  ? rows[i][j]
                        : is_lower ? rows[j][i]
                                   : rows[i][j - i - (has_diagonal ? 0 : 1)]);
    }
  }
  Table table{.values = {values->data(), is_square ? n : 1, is_square ? n : values->size()},
              .owners = {values}};
  set_names(table, ragged.labels.size() == n   ? ragged.labels
                   : ragged.header.size() == n ? ragged.header
                                               : Fields{});
  return table;
}

/// A count, then each name and its distances, which may run over several lines. In the strict form
/// a name is the first ten characters, spaces included.
Table parse_phylip(Records records, std::size_t count, bool is_strict) {
  records.next();
  std::size_t line_count = 0;
  for (Records all = records; all.next();) ++line_count;
  Ragged ragged;
  for (Fields fields; records.next();) {
    std::string_view text = records.text();
    records.split(fields);
    const bool starts_row = ragged.rows.empty() || line_count == count || !is_number(fields[0]);
    if (starts_row) {
      const std::size_t length =
          is_strict ? std::min<std::size_t>(10, text.size()) : fields[0].end() - text.begin();
      ragged.labels.push_back(trimmed(text.substr(0, length)));
      ragged.lines.push_back(records.line());
      ragged.rows.emplace_back();
      text.remove_prefix(length);
    }
    Records rest(text, {});
    if (!rest.next()) continue;
    rest.split(fields);
    ragged.add(fields, starts_row ? 1 : 0, records.line(), Notation());
  }
  if (ragged.rows.size() != count)
    reject("the first line promises ", count, " rows, but there are ", ragged.rows.size());
  return from_ragged(std::move(ragged));
}

/// Row labels that are numbers show themselves by being the header's too.
bool repeats_labels(std::span<const Line> lines) {
  const Fields& header = lines[0].fields;
  return lines.size() > 2 && header.size() > 2 && !is_number(header[0]) &&
         unquoted(header[1]) == unquoted(lines[1].fields[0]) &&
         unquoted(header[2]) == unquoted(lines[2].fields[0]);
}

/// pandas writes 0, 1, 2 above bare rows. Such a line is too long or too short to be the first row.
bool starts_with_counting(std::span<const Line> lines) {
  const Fields& first = lines[0].fields;
  if (lines.size() <= 2 || first.size() <= 1) return false;
  const std::size_t own = count_numbers(lines[0]);
  const std::size_t next = count_numbers(lines[1]);
  return own + 1 != next && own != next + 1 && whole_number(first[0]) <= 1U &&
         whole_number(first[1]) == whole_number(first[0]).value_or(2) + 1;
}

/// R prints 1, 2, 3 above rows that it numbers from 2.
bool is_printed_by_r(std::span<const Line> lines) {
  const auto is_row = [&](std::size_t line, std::string_view number) {
    return lines[line].fields[0] == number && lines[line].fields.size() == line + 1;
  };
  return lines.size() > 2 && lines[0].fields.size() > 1 && lines[0].fields[0] == "1" &&
         is_row(1, "2") && is_row(2, "3");
}

Table parse_triangle(std::span<const Line> lines, const Notation& notation) {
  Records records = lines[0].before;
  Ragged ragged;
  const Fields& first = lines[0].fields;
  const bool is_from_r = is_printed_by_r(lines);
  const bool has_header = starts_with_counting(lines) || is_from_r || repeats_labels(lines) ||
                          std::any_of(first.begin() + 1, first.end(), is_text);
  const bool has_labels = is_from_r || repeats_labels(lines) || is_text(lines.back().fields[0]);
  if (has_header) {
    records.next();
    ragged.header.assign(first.begin(),
                         first.begin() + static_cast<std::ptrdiff_t>(filled_width(first)));
    // The corner is no name, unless the labels start with it or skip it.
    const auto is = [&](std::size_t col) {
      return col < first.size() && unquoted(first[col]) == unquoted(lines[1].fields[0]);
    };
    if (has_labels &&
        (unquoted(first[0]).empty() || is(2) || (is(1) && records.dialect().separator != ' '))) {
      ragged.header.erase(ragged.header.begin());
    }
  }
  for (Fields fields; records.next();) {
    records.split(fields);
    if (has_labels) ragged.labels.push_back(fields[0]);
    ragged.lines.push_back(records.line());
    ragged.rows.emplace_back();
    ragged.add(std::span(fields).subspan(has_labels ? 1 : 0), has_labels ? 1 : 0, records.line(),
               notation);
  }
  return from_ragged(std::move(ragged));
}

void check_order_of_names(const Table& table) {
  if (table.side.empty() || table.columns.names.size() != table.values.rows()) return;
  std::vector<std::string> rows;
  for (const std::string_view cell : table.side[0].cells) rows.push_back(text_of(cell));
  std::vector<std::string> cols = table.columns.names;
  const auto [row, col] = std::ranges::mismatch(rows, cols);
  if (row == rows.end()) return;
  const std::string message = concat("row ", quote(*row), " has the place of column ", quote(*col),
                                     "; put the rows and the columns in one order");
  std::ranges::sort(rows);
  std::ranges::sort(cols);
  if (rows == cols) reject(message);
}

/// Takes off a first column of numbers that only label the rows.
void drop_number_labels(Table& table) {
  const MatrixView values = table.values;
  const bool is_numbered_list =
      values.cols() == 2 && values.rows() > 2 && values(1, 0) == values(0, 0) + 1;
  if (!table.side.empty() || values.rows() < 2 ||
      (values.cols() != values.rows() + 1 && !is_numbered_list))
    return;
  for (std::size_t row = 0; !is_numbered_list && row < values.rows(); ++row) {
    if (values(row, row + 1) != 0) return;
  }
  table.values = {row_of<double>(values, 0) + 1, values.rows(), values.cols() - 1, values.cols()};
  if (!table.columns.names.empty()) table.columns.names.erase(table.columns.names.begin());
  if (!is_numbered_list) return;
  const auto list = std::make_shared<Matrix>(ElementType::float64, table.values);
  table.values = *list;
  table.owners = {list};
}

Table parse_rectangle(const FileBytes& file, const Wishes& wishes) {
  Table table = parse_text(file, wishes);
  drop_number_labels(table);
  const MatrixView values = table.values;
  if (values.rows() == values.cols() + 1 && values.cols() > 1 && values(1, 0) == 0 &&
      values(2, 1) == 0) {
    table.values = slice(values, 1, values.cols());  // The first line numbered the columns.
    table.side.clear();
    table.notices.clear();
  }
  if (table.values.rows() != table.values.cols()) {
    table.side.clear();
    return table;
  }
  // A blank on the diagonal means zero. The table owns these values.
  for (std::size_t i = 0; table.has_blanks && i < table.values.rows(); ++i) {
    double& own = const_cast<double*>(row_of<double>(table.values, i))[i];
    own = std::isnan(own) ? 0 : own;
  }
  check_order_of_names(table);
  if (table.side.empty()) {
    const auto names = std::make_shared<std::vector<std::string>>(table.columns.names);
    table.owners.push_back(names);
    set_names(table, {names->begin(), names->end()});
  }
  return table;
}

}  // namespace

Table parse_text_distances(const FileBytes& file, Wishes wishes) {
  const Records records = open_records(file.view(), /*is_ragged=*/true);
  const std::vector<Line> all = first_lines(records);
  if (all.empty()) reject("there are no rows");
  const auto count = whole_number(all[0].fields[0]);
  if (count && all[0].fields.size() == 1 && all.size() > 2 &&
      (is_text(all[1].fields[0]) || all[2].fields.size() + all[1].fields.size() > 5 ||
       (all[1].fields.size() == 1 && all[2].fields.size() == 2))) {
    const Records spaced(records.rest(), {' ', records.dialect().newline});
    try {
      return parse_phylip(spaced, *count, /*is_strict=*/false);
    } catch (const std::invalid_argument& relaxed) {
      try {
        return parse_phylip(spaced, *count, /*is_strict=*/true);
      } catch (const std::invalid_argument&) {
        if (is_text(all[1].fields[0])) reject(relaxed.what());
      }
    }
  }
  // A title has no numbers, and stands above a line that has none either or is no row of one.
  std::span<const Line> lines = all;
  while (lines.size() > 2 && filled_width(lines[0].fields) == 1 && is_text(lines[0].fields[0]) &&
         count_numbers(lines[1]) != 1) {
    lines = lines.subspan(1);
  }
  const std::size_t last = lines.size() - 1;
  const auto step = [&](std::size_t i) {
    return count_numbers(lines[i]) - count_numbers(lines[i - 1]);
  };
  if (last > 0 && (step(last) == 1 || step(last) == ~std::size_t{0}) &&
      (last < 3 || step(last - 1) == step(last))) {
    Notation notation = notation_of(all);
    if (wishes.decimal_mark != 0) notation.declare(wishes.decimal_mark);
    return parse_triangle(lines, notation);
  }
  if (!wishes.has_header && repeats_labels(lines)) wishes.has_header = true;
  return parse_rectangle(file, wishes);
}

}  // namespace nucleate::io
