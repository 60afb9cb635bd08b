// A fit's options as words of the form name=value, to compare with another rank's or a
// checkpoint's.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "core/errors.hpp"

namespace nucleate {

template <class Value>
std::string setting(std::string_view name, const Value& value) {
  return concat(std::setprecision(17), name, '=', value, ' ');
}

inline std::uint64_t hash_of(const void* bytes, std::size_t size) {
  return std::hash<std::string_view>{}({static_cast<const char*>(bytes), size});
}

inline std::pair<std::string, std::string> first_difference(std::string_view a,
                                                            std::string_view b) {
  std::istringstream left{std::string(a)};
  std::istringstream right{std::string(b)};
  std::pair<std::string, std::string> words;
  while (words.first == words.second && left >> words.first && right >> words.second) {
  }
  return words;
}

}  // namespace nucleate
