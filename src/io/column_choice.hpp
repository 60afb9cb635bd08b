// Finds the columns that the user or a model asks for, among a file's.
#pragma once

#include <span>

#include "io/table.hpp"

namespace nucleate::io {

/// An entry is a name, a position (negative from the end), a range such as 2..5, or several of
/// those with commas. `names` is empty if the file has none.
std::vector<std::size_t> find_columns(std::span<const std::string> entries,
                                      std::span<const std::string> names, std::size_t cols);

/// The positions to use, in order. `usual` lists those that would be if nothing were asked.
std::vector<std::size_t> choose_columns(const Wishes& wishes, std::span<const std::string> names,
                                        std::size_t cols, std::vector<std::size_t> usual);

/// The name of one of the chosen columns, or its position if it has none.
std::string name_of(const Columns& columns, std::size_t col);

}  // namespace nucleate::io
