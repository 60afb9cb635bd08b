#include "io/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "io/quote.hpp"
#include "io/text/records.hpp"

namespace nucleate::io {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || rest != text.data() + text.size())
    return std::nullopt;
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

/// With an ASCII sign, a space for any separator of thousands but the two marks, and no currency.
std::string without_ornaments(std::string_view cell) {
  using Swap = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Swap, 10> kSwaps{{{"\u2212", "-"},
                                         {"\u00a0", " "},
                                         {"\u202f", " "},
                                         {"\u2019", " "},
                                         {"'", " "},
                                         {"$", ""},
                                         {"\u20ac", ""},
                                         {"\u00a3", ""},
                                         {"\u00a5", ""},
                                         {"\u20b9", ""}}};
  std::string text(cell);
  if (std::ranges::all_of(text, [](char c) { return c >= ',' && c <= '9'; })) return text;
  for (const auto& [from, to] : kSwaps) {
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from, at)) {
      text.replace(at, from.size(), to);
    }
  }
  text = std::string(trimmed(text));
  if (text == "-") return "0";  // With a currency sign, as accountants write it.
  if (text.starts_with('(') && text.ends_with(')')) return '-' + text.substr(1, text.size() - 2);
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

std::optional<double> number_with(char mark, std::string text) {
  const char other = mark == '.' ? ',' : '.';
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  std::size_t at = first;
  while (at < text.size() && is_digit(text[at])) ++at;
  const bool may_group = at > first && at - first <= 3 && text[first] != '0';
  for (; may_group && at + 3 < text.size() && (text[at] == other || text[at] == ' '); at += 3) {
    text.erase(at, 1);
    if (!std::all_of(&text[at], &text[at + 3], is_digit) || is_digit(text[at + 3]))
      return std::nullopt;
  }
  if (text.contains(other) || text.ends_with(',')) return std::nullopt;
  std::ranges::replace(text, mark, '.');
  return plain_number(text);
}

struct Readings {
  std::optional<double> with_point;
  std::optional<double> with_comma;
};

Readings readings_of(std::string_view cell) {
  constexpr std::size_t kLongest = 64;
  if (cell.size() > kLongest) return {plain_number(cell), std::nullopt};
  const std::string text = without_ornaments(cell);
  return {number_with('.', text), number_with(',', text)};
}

/// Such as 2024-01-31, 31.01.2024 or 09:30, with anything after.
bool is_date(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("0123456789");
  if (first == 0 || first > 4 || first + 1 == cell.size()) return false;
  if (cell[first] == ':') return is_digit(cell[first + 1]);
  return std::string_view("-/.").contains(cell[first]) &&
         cell.find(cell[first], first + 2) <= first + 4;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool is_missing(std::string_view field) {
  constexpr std::array<std::string_view, 13> kWords{
      "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "?", "-", "."};
  const std::string_view cell = unquoted(field);
  if (cell.size() > 4 || (!cell.empty() && is_digit(cell.back()))) return false;
  return std::ranges::contains(kWords, lower_case(cell));
}

CellKind kind_of(std::string_view field) {
  if (is_missing(field)) return CellKind::blank;
  std::string_view cell = unquoted(field);
  if (plain_number(cell)) return CellKind::number;
  if (cell.ends_with('%')) cell = trimmed(cell.substr(0, cell.size() - 1));
  const auto [with_point, with_comma] = readings_of(cell);
  if (with_point || with_comma) return CellKind::number;
  return is_date(cell) ? CellKind::date : CellKind::text;
}

bool is_number(std::string_view field) { return kind_of(field) == CellKind::number; }

std::optional<std::size_t> whole_number(std::string_view field) {
  const std::string_view text = unquoted(field);
  std::size_t value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || rest != text.data() + text.size()) return std::nullopt;
  return value;
}

void Notation::observe(std::string_view field) {
  const std::string_view cell = unquoted(field);
  if (!cell.contains(',') && (has_point_ || !cell.contains('.'))) return;
  const auto [with_point, with_comma] = readings_of(cell);
  if (with_point && with_comma) {
    has_unclear_dot_ = has_unclear_dot_ || cell.contains('.');
  } else if (with_point || with_comma) {
    (with_point ? has_point_ : has_comma_) = true;
    has_groups_ = has_groups_ || cell.contains(with_point ? ',' : '.');
  }
}

void Notation::declare(char mark) {
  has_point_ = mark == '.';
  has_comma_ = !has_point_;
  has_groups_ = true;
}

void Notation::merge(const Notation& column) {
  has_point_ = has_point_ || column.has_point_;
  has_comma_ = has_comma_ || column.has_comma_;
  has_groups_ = has_groups_ || column.has_groups_;
  // Where semicolons separate, 1.200 is as likely to be thousands.
  doubts_dots_ = doubts_dots_ || (separator_ == ';' && column.has_unclear_dot_);
}

double Notation::read(std::string_view field, std::size_t line, std::size_t column) const {
  if (is_missing(field)) return std::numeric_limits<double>::quiet_NaN();
  const std::string_view cell = unquoted(field);
  const auto refuse = [&](std::string_view why) {
    reject("line ", line, ", column ", column + 1, ": ", quote(cell), why);
  };
  std::optional<double> value = is_plain() ? plain_number(cell) : std::nullopt;
  if (!value) {
    const auto [with_point, with_comma] = readings_of(cell);
    if (!with_point && !with_comma) {
      refuse(cell.ends_with('%') ? " is a percentage; write it as a plain number"
             : line == 1         ? " is not a number; if this line names the columns, add --header"
                                 : " is not a number");
    }
    value = uses_comma() ? with_comma : with_point;
    if (!value) refuse(" has another decimal mark than the other numbers");
    const bool is_proven =
        has_groups_ || (uses_comma() ? cell.contains(',') : has_point_ && separator_ == ',');
    if (with_point && with_comma && *with_point != *with_comma && !is_proven &&
        !(is_plain() && cell.contains('.'))) {
      refuse(
          " has a mark that could be for decimals or thousands; add --decimal point or --decimal "
          "comma");
    }
  }
  if (!value || !std::isfinite(*value)) refuse(" is not a finite number");
  return value.value_or(0);
}

}  // namespace nucleate::io
