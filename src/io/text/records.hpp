// Text, cut into records and fields. A field in double quotes may hold separators and line ends.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace nucleate::io {

using Fields = std::vector<std::string_view>;

struct Dialect {
  char separator = ' ';  ///< With ' ', any run of spaces and tabs separates.
  char newline = '\n';
};

/// Walks the records that hold something: not blank lines, rows of empty cells, or comments, which
/// start with "# " or "##".
class Records {
 public:
  static constexpr std::size_t kAnyWidth = ~std::size_t{0};

  Records(std::string_view text, Dialect dialect, std::size_t lines_before = 0)
      : rest_(text), dialect_(dialect), lines_read_(lines_before) {}

  bool next();
  std::string_view text() const { return record_; }
  /// Where the record starts, counting from 1 as an editor does.
  std::size_t line() const { return line_; }
  bool has_quotes() const { return has_quotes_; }
  /// Replaces `fields` with the record's: trimmed, but still in their quotes.
  void split(Fields& fields) const;

  std::string_view rest() const { return rest_; }
  const Dialect& dialect() const { return dialect_; }
  /// From now on, a comment with this many fields is a record.
  void keep_comments_of_width(std::size_t width) { kept_width_ = width; }
  /// How many rows of empty cells have been passed.
  std::size_t empty_rows() const { return empty_rows_; }

 private:
  bool is_skipped_comment() const;
  std::size_t field_length(std::string_view text) const;

  std::string_view rest_;
  Dialect dialect_;
  std::size_t lines_read_;
  std::string_view record_;
  std::size_t line_ = 0;
  bool has_quotes_ = false;
  std::size_t empty_rows_ = 0;
  std::size_t kept_width_ = 0;
};

std::string_view trimmed(std::string_view text);
/// A field without its outer quotes, which is enough for a number.
std::string_view unquoted(std::string_view field);
/// Also undoes doubled quotes, and the apostrophe that keeps a spreadsheet from running a cell.
std::string text_of(std::string_view field);
/// The number of fields, without the empty ones at the end.
std::size_t filled_width(const Fields& fields);

}  // namespace nucleate::io
