// Lines of text, cut into fields.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace nucleate::io {

/// Walks the lines that hold something: not those that are blank, are only separators, or start
/// with "# ". Lines may end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  bool next();
  std::string_view text() const { return line_; }
  /// Counting from 1, as an editor does.
  std::size_t number() const { return number_; }
  /// How many lines of empty cells came before the last line that held something.
  std::size_t empty_rows() const { return empty_rows_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
  std::size_t empty_rows_ = 0;
  std::size_t pending_empty_rows_ = 0;
};

/// The first of ';', tab and ',' that the line has outside quotes; or else ' '.
char separator_of(std::string_view line);

/// Replaces `fields` with the line's, trimmed and unquoted. With ' ', any run of spaces and tabs
/// separates.
void split(std::string_view line, char separator, std::vector<std::string_view>& fields);

}  // namespace nucleate::io
