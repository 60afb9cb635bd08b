#include "io/text/records.hpp"

#include <algorithm>

#include "io/quote.hpp"

namespace nucleate::io {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

bool is_quoted(std::string_view field) {
  return field.size() >= 2 && field.front() == '"' && field.back() == '"';
}

}  // namespace

bool Records::next() {
  while (!rest_.empty()) {
    line_ = ++lines_read_;
    record_ = rest_.substr(0, rest_.find(dialect_.newline));
    // Most rows start with a letter or a number, which is all that needs to be seen of them.
    const bool is_usual = rest_[0] >= '-' && rest_[0] != ';';
    const bool skips = !is_usual && is_skipped_comment();
    has_quotes_ = !skips && record_.contains('"');
    if (has_quotes_ && dialect_.separator != ' ') {
      std::size_t end = field_length(rest_);
      while (end < rest_.size() && rest_[end] != dialect_.newline) {
        end += 1 + field_length(rest_.substr(end + 1));
      }
      lines_read_ += std::count(record_.end(), rest_.begin() + end, dialect_.newline);
      record_ = rest_.substr(0, end);
    }
    rest_.remove_prefix(std::min(rest_.size(), record_.size() + 1));
    while (record_.ends_with('\r')) record_.remove_suffix(1);
    if (skips) continue;
    // Old DOS programs end a file with Ctrl-Z.
    if (is_usual || record_.find_first_not_of(" \t,;\"\x1a") != std::string_view::npos) return true;
    if (record_.find_first_not_of(' ') != std::string_view::npos) ++empty_rows_;
  }
  return false;
}

/// Spreadsheets write errors such as #N/A and #DIV/0!, which are cells and not comments.
bool Records::is_skipped_comment() const {
  const std::string_view line = trimmed(record_);
  if (kept_width_ == kAnyWidth ||
      (line != "#" && !line.starts_with("# ") && !line.starts_with("##")))
    return false;
  Fields fields;
  if (kept_width_ > 1) split(fields);
  return fields.empty() || fields.size() != kept_width_;
}

/// A quote that does not open and close a whole field is an ordinary character.
std::size_t Records::field_length(std::string_view text) const {
  const auto is_end = [&](std::size_t at) {
    return at == text.size() || text[at] == dialect_.separator || text[at] == dialect_.newline ||
           (dialect_.separator == ' ' && is_space(text[at]));
  };
  if (std::size_t at = text.find_first_not_of(' ');
      at != std::string_view::npos && text[at] == '"') {
    at = text.find('"', at + 1);
    while (at != std::string_view::npos && text.substr(at).starts_with("\"\""))
      at = text.find('"', at + 2);
    if (at != std::string_view::npos) {
      for (++at; !is_end(at) && is_space(text[at]);) ++at;
      if (is_end(at)) return at;
    }
  }
  std::size_t length = 0;
  while (!is_end(length)) ++length;
  return length;
}

void Records::split(Fields& fields) const {
  fields.clear();
  std::string_view rest = record_;
  for (bool more = true; more;) {
    if (dialect_.separator == ' ') rest = trimmed(rest);
    const std::size_t length = field_length(rest);
    fields.push_back(trimmed(rest.substr(0, length)));
    more = length < rest.size();
    if (more) rest.remove_prefix(length + 1);
  }
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view field) {
  return is_quoted(field) ? trimmed(field.substr(1, field.size() - 2)) : field;
}

std::string text_of(std::string_view field) {
  std::string_view inner = unquoted(field);
  if (inner.starts_with('\'') && starts_like_formula(inner.substr(1))) inner.remove_prefix(1);
  if (!is_quoted(field)) return std::string(inner);
  std::string text;
  for (std::size_t i = 0; i < inner.size(); i += inner.substr(i).starts_with("\"\"") ? 2 : 1) {
    text += inner[i];
  }
  return text;
}

std::size_t filled_width(const Fields& fields) {
  std::size_t width = fields.size();
  while (width > 0 && unquoted(fields[width - 1]).empty()) --width;
  return width;
}

}  // namespace nucleate::io
