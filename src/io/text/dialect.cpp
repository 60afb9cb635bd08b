#include "io/text/dialect.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "io/text/numbers.hpp"

namespace nucleate::io {
namespace {

constexpr std::size_t kLookAhead = 1 << 20;

struct Merit {
  std::size_t number_chars = 0;  ///< Characters, since a cut at decimal commas makes more numbers.
  std::size_t lines = 0;

  /// In a table, explaining the header too counts for most.
  auto rank(bool is_ragged) const {
    return is_ragged ? std::pair(number_chars, lines) : std::pair(lines, number_chars);
  }
};

/// How well a separator explains the lines. With `is_strict`, only the first field may be text.
Merit merit_of(const std::vector<Line>& lines, bool is_ragged, bool is_strict) {
  const std::size_t width = usual_width(lines);
  Merit merit;
  for (const auto& [before, number, fields] : lines) {
    if (fields.size() == 1 || (!is_ragged && fields.size() != width)) continue;
    std::size_t chars = 0;
    bool has_text = false;
    for (std::size_t col = 0; col < std::min<std::size_t>(fields.size(), 64); ++col) {
      const CellKind kind = kind_of(fields[col]);
      chars += kind == CellKind::number ? fields[col].size() : 0;
      has_text = has_text || (col > 0 && kind > CellKind::number);
    }
    if (!is_strict || !has_text) merit = {merit.number_chars + chars, merit.lines + 1};
  }
  return merit;
}

char separator_of(std::string_view text, char newline, bool is_ragged) {
  // The same whole lines for every separator.
  text = text.substr(0, std::min(text.find(newline, 1 << 15), 16 * kLookAhead));
  char best = ' ';
  Merit most;
  for (const char separator : {';', '\t', ',', '|', ' '}) {
    const auto lines = first_lines({text, {separator, newline}});
    const Merit merit = merit_of(lines, is_ragged, separator == ' ' && most.lines > 0);
    // Spaces take in tabs, but would hide the blank cells between them.
    const bool is_tabbed = separator == ' ' && best == '\t' && 2 * most.lines > lines.size();
    if (merit.rank(is_ragged) > most.rank(is_ragged) && !is_tabbed)
      std::tie(best, most) = std::pair(separator, merit);
  }
  return best;
}

}  // namespace

Records open_records(std::string_view text, bool is_ragged) {
  const std::string_view start = text.substr(0, kLookAhead);
  if (start.contains('\0')) {
    reject("this is neither UTF-8 text nor a known kind of array; unpack it, or save it as UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const bool ends_by_return =
      std::ranges::count(start, '\r') > 2 * std::ranges::count(start, '\n') + 1 ||
      (!start.contains('\n') && start.contains('\r'));
  const char newline = ends_by_return ? '\r' : '\n';
  // Excel's own way to name the separator.
  const std::string_view first = start.substr(0, start.find(newline));
  if (const std::size_t at = first.find("sep=");
      at <= 4 && first.size() <= at + 7 && first.size() > at + 4) {
    const std::size_t end = std::min(text.find(newline), text.size() - 1);
    return {text.substr(end + 1), {first[at + 4], newline}, 1};
  }
  return {text, {separator_of(text, newline, is_ragged), newline}};
}

std::vector<Line> first_lines(Records records) {
  std::vector<Line> lines;
  const std::size_t size = records.rest().size();
  while (lines.size() < 4 || (lines.size() < 200 && size - records.rest().size() < kLookAhead)) {
    const Records before = records;
    if (!records.next()) break;
    if (records.text().size() > kMaxCols) {
      reject("line ", records.line(), " is longer than the limit of ", kMaxCols, " characters");
    }
    records.split(lines.emplace_back(Line{before, records.line(), {}}).fields);
  }
  return lines;
}

std::size_t usual_width(const std::vector<Line>& lines) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> best{0, 0};
  for (const Line& line : lines)
    best = std::max(best, {++counts[line.fields.size()], line.fields.size()});
  return best.second;
}

}  // namespace nucleate::io
