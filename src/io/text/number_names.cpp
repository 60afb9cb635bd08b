#include "io/text/number_names.hpp"

#include <algorithm>

#include "io/text/numbers.hpp"

namespace nucleate::io {
namespace {

bool is_year(std::string_view field) {
  const std::size_t number = whole_number(field).value_or(0);
  return number >= 1800 && number <= 2200;
}

bool has_fraction(std::string_view field) { return field.find_first_of(".,e") != field.npos; }

/// The share of the cells below the first line that pass the test.
double share_below(std::span<const Line> lines, std::span<const std::size_t> columns,
                   bool (*test)(std::string_view)) {
  double passed = 0;
  double count = 0;
  for (const Line& line : lines.subspan(1, std::min<std::size_t>(lines.size() - 1, 20))) {
    for (const std::size_t col : columns) {
      if (col >= line.fields.size() || is_missing(line.fields[col])) continue;
      passed += test(line.fields[col]) ? 1 : 0;
      ++count;
    }
  }
  return passed / std::max(count, 1.0);
}

}  // namespace

NumberNames has_numbers_as_names(std::span<const Line> lines,
                                 std::span<const std::size_t> columns) {
  const Fields& fields = lines[0].fields;
  std::vector<std::size_t> own;
  std::vector<std::size_t> values;
  for (const std::size_t col : columns) {
    if (col >= fields.size() || !is_number(fields[col])) continue;
    const auto value = whole_number(fields[col]);
    if (!value) return NumberNames::no;
    own.push_back(col);
    values.push_back(*value);
  }
  const bool rises = std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
  const bool falls = std::ranges::adjacent_find(values, std::less_equal{}) == values.end();
  if (values.empty() || lines.size() == 1 || (!rises && !falls)) return NumberNames::no;

  const bool counts =
      rises && values.front() <= 1 && values.back() - values.front() == values.size() - 1;
  const bool is_pandas = counts && values.front() == 0;
  const bool has_corner = !is_number(fields[0]);
  if (is_pandas && has_corner && unquoted(fields[0]).empty()) return NumberNames::yes;
  // Rows that are written with decimals would have had them on this line too.
  const double fractions = share_below(lines, own, has_fraction);
  if (values.size() == 1) {
    return is_pandas && fields.size() == 1 && lines.size() > 3 && fractions == 1 ? NumberNames::yes
                                                                                 : NumberNames::no;
  }
  if (std::ranges::all_of(own, [&](std::size_t col) { return is_year(fields[col]); })) {
    return share_below(lines, own, is_year) < 0.25 ? NumberNames::yes : NumberNames::no;
  }
  const bool is_long = values.size() >= 3;
  const bool has_names = own.size() < columns.size() && has_corner && !is_missing(fields[0]);
  const bool looks_named =
      is_pandas || has_names || (is_long && (has_corner || values.front() >= 100));
  if ((looks_named && fractions > 0.8) || (counts && values.size() >= 8 && has_corner))
    return NumberNames::yes;
  return is_pandas || (is_long && counts) ? NumberNames::maybe : NumberNames::no;
}

}  // namespace nucleate::io
