#include "io/fields.hpp"

#include <algorithm>
#include <utility>

namespace nucleate::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// The length up to the first separator outside double quotes.
std::size_t field_length(std::string_view text, char separator) {
  bool quoted = false;
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == separator || (separator == ' ' && c == '\t'))) break;
  }
  return length;
}

}  // namespace

bool Lines::next() {
  while (!rest_.empty()) {
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    line_ = {rest_.begin(), end};
    rest_.remove_prefix(line_.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    ++number_;
    // Spreadsheets write errors such as #N/A and #DIV/0!, which are cells and not comments.
    const std::string_view content = trimmed(line_);
    const bool comment = content == "#" || content.starts_with("# ") || content.starts_with("##");
    if (comment) continue;
    if (line_.find_first_not_of(" \t,;\"") != line_.npos) {
      empty_rows_ += std::exchange(pending_empty_rows_, 0);
      return true;
    }
    if (line_.find_first_not_of(' ') != line_.npos) ++pending_empty_rows_;
  }
  return false;
}

char separator_of(std::string_view line) {
  line = trimmed(line);
  for (const char separator : {';', '\t', ','}) {
    if (field_length(line, separator) < line.size()) return separator;
  }
  return ' ';
}

void split(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  for (bool more = true; more;) {
    if (separator == ' ') line = trimmed(line);
    const std::size_t length = field_length(line, separator);
    std::string_view field = trimmed(line.substr(0, length));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    fields.push_back(field);
    more = length < line.size();
    if (more) line.remove_prefix(length + 1);
  }
}

}  // namespace nucleate::io
