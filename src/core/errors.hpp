#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace nucleate {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Refuses bad input, with a message made of the parts.
template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(concat(parts...));
}

}  // namespace nucleate
