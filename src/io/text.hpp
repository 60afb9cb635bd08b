// Plain numeric text: one row a line, with or without a line of column names. docs/cli.md has the
// rules. Whatever is not a number is an error with its line and column, never a guess.
#pragma once

#include <string_view>

#include "io/table.hpp"

namespace nucleate::io {

Table parse_text(std::string_view text);

}  // namespace nucleate::io
