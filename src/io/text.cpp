#include "io/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "core/errors.hpp"
#include "io/fields.hpp"
#include "io/quote.hpp"

namespace nucleate::io {
namespace {

using Fields = std::vector<std::string_view>;

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || rest != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Reads cells, with a decimal point or comma, and makes sure that the file means one of them.
class CellReader {
 public:
  double read(std::string_view cell, std::size_t line, std::size_t column) {
    const auto place = [&] {
      return concat("line ", line, ", column ", column, ": ", quote(cell));
    };
    if (cell.empty()) reject("line ", line, ", column ", column, " is empty");
    std::optional<double> value = to_number(cell);
    if (value) {
      has_point_ = has_point_ || cell.find('.') != cell.npos;
    } else if (const std::size_t comma = cell.find(','); comma != cell.npos) {
      value = to_number(std::string(cell).replace(comma, 1, "."));
      if (first_comma_.empty()) first_comma_ = place();
      const bool could_be_thousands = cell.size() - comma == 4 && !cell.starts_with("0,");
      comma_is_decimal_ = comma_is_decimal_ || !could_be_thousands;
    }
    if (!value) reject(place(), " is not a number");
    if (!std::isfinite(*value)) reject(place(), " is not a finite number");
    return *value;
  }

  void check_commas(std::size_t cols) const {
    if (!first_comma_.empty() && cols == 1) {
      reject(first_comma_, " has a comma that could mark decimals or separate columns; use a ",
             "decimal point, or remove any title above the columns");
    }
    if (first_comma_.empty() || (comma_is_decimal_ && !has_point_)) return;
    reject(first_comma_, " has a comma that could mark decimals or thousands; write numbers with ",
           "a decimal point and no separator for thousands");
  }

 private:
  bool has_point_ = false;
  bool comma_is_decimal_ = false;
  std::string first_comma_;
};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

bool are_names(const Fields& fields) {
  return std::ranges::none_of(fields, [](std::string_view field) {
    // A damaged first row must be an error, and not vanish as a header.
    const std::size_t start = field.find_first_not_of("+-.$");
    const bool numeric = start != field.npos && field[start] >= '0' && field[start] <= '9' &&
                         std::ranges::count_if(field, is_letter) <= 1;
    return numeric || to_number(field) || field == "NA" || field.ends_with("N/A");
  });
}

/// Whether the fields are 0, 1, ...: what pandas names the columns of a plain array.
bool counts_columns(const Fields& fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i)) return false;
  }
  return fields.size() > 1;
}

/// A file whose next line is written with decimal points would have had them on this one too.
bool has_fraction_below(Lines lines) {
  if (!lines.next()) return false;
  Fields fields;
  split(lines.text(), separator_of(lines.text()), fields);
  return std::ranges::all_of(fields,
                             [](auto field) { return field.find_first_of(".e") != field.npos; });
}

/// Undoes doubled quotes, and the apostrophe that keeps a spreadsheet from running a name.
std::string unescaped(std::string_view name) {
  if (name.starts_with('\'') && starts_like_formula(name.substr(1))) name.remove_prefix(1);
  std::string plain;
  for (std::size_t i = 0; i < name.size(); i += name.substr(i).starts_with("\"\"") ? 2 : 1) {
    plain += name[i];
  }
  return plain;
}

/// Row numbers and identifiers would dominate the distances, so they must not pass as data.
void check_no_identifiers(const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string lower = names[i];
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const std::string last_word = lower.substr(lower.find_last_of(" _.-") + 1);
    const bool camel_case =
        names[i].ends_with("Id") ||
        (names[i].ends_with("ID") && lower.size() > 2 && names[i][lower.size() - 3] >= 'a');
    if (lower.empty() || lower == "index" || lower == "unnamed: 0" || last_word == "id" ||
        camel_case) {
      reject("column ", i + 1, ", named ", quote(names[i]),
             ", looks like row names and not measurements; remove it, or rename it to use it");
    }
  }
}

/// A line's fields, without the empty ones past `expected` that trailing separators add.
void split_row(std::string_view line, char separator, std::size_t expected, Fields& fields) {
  split(line, separator, fields);
  while (fields.size() > expected && fields.back().empty()) fields.pop_back();
}

/// Likewise. With a field for every column, a blank between tabs is a missing cell; with more, the
/// extra tabs only align the numbers.
void split_data_row(std::string_view line, char separator, std::size_t cols, Fields& fields) {
  split_row(line, separator, cols, fields);
  if (separator == '\t' && fields.size() > cols) std::erase(fields, "");
}

/// Benchmark sets often start with their numbers of rows and columns.
bool starts_with_shape(Lines lines) {
  Fields shape;
  split(lines.text(), ' ', shape);
  if (shape.size() != 2 || !lines.next()) return false;
  Fields row;
  split(lines.text(), ' ', row);
  if (shape[1] != std::to_string(row.size())) return false;
  std::size_t rows = 1;
  while (lines.next()) ++rows;
  // A few rows of small integers could match by chance.
  return shape[0] == std::to_string(rows) && (row.size() != 2 || rows >= 20);
}

}  // namespace

Table parse_text(std::string_view text) {
  if (text.find('\0') != text.npos) {
    reject("this is neither .npy nor UTF-8 text; unpack it, or save it as UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Lines lines(text);
  if (!lines.next()) reject("there are no rows");

  Table table;
  if (starts_with_shape(lines)) {
    table.notices.push_back(concat("line ", lines.number(), " gives the shape and is not a row"));
    lines.next();
  }
  const char separator = separator_of(lines.text());
  const std::size_t first_line = lines.number();
  Fields fields;
  split_row(lines.text(), separator, 1, fields);
  const bool numbered = counts_columns(fields);
  const bool has_header = numbered ? has_fraction_below(lines) : are_names(fields);
  if (numbered) {
    table.notices.push_back(
        concat("line ", first_line, " counts 0, 1, ... and is taken as ",
               has_header ? "column names" : "a row; if it is a header, remove it"));
  }
  if (has_header) {
    std::ranges::transform(fields, std::back_inserter(table.columns), unescaped);
    check_no_identifiers(table.columns);
    if (!lines.next()) reject("there are no rows below the column names");
  }

  const std::size_t cols = fields.size();
  const auto values = std::make_shared<std::vector<double>>();
  CellReader cells;
  do {
    split_data_row(lines.text(), separator, cols, fields);
    if (fields.size() != cols) {
      reject("line ", lines.number(), " has ", fields.size(), " fields, but line ", first_line,
             " has ", cols, values->empty() ? "; if that is a title, remove it" : "");
    }
    for (std::size_t col = 0; col < cols; ++col) {
      values->push_back(cells.read(fields[col], lines.number(), col + 1));
    }
  } while (lines.next());
  cells.check_commas(cols);
  if (lines.empty_rows() > 0) {
    table.notices.push_back(
        concat("rows of only empty cells are skipped and get no label: ", lines.empty_rows()));
  }
  table.values = {values->data(), values->size() / cols, cols};
  table.owner = values;
  return table;
}

}  // namespace nucleate::io
