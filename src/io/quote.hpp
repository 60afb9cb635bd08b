#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace nucleate::io {

/// Whether a spreadsheet would run this cell.
inline bool starts_like_formula(std::string_view text) {
  return text.find_first_of("=+-@\t\r") == 0;
}

/// A file's text without the control characters that a terminal would obey.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return shown;
}

/// That, shortened and in quotes, for a message.
inline std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return "'" + printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace nucleate::io
