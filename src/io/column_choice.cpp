#include "io/column_choice.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/errors.hpp"
#include "io/quote.hpp"
#include "io/text/numbers.hpp"
#include "io/text/records.hpp"

namespace nucleate::io {
namespace {

std::string listed(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names.first(std::min<std::size_t>(names.size(), 20))) {
    list += (list.empty() ? ": " : ", ") + quote(name);
  }
  return list + (names.size() > 20 ? ", ..." : "");
}

void find_one(std::string_view entry, std::span<const std::string> names, std::size_t cols,
              std::vector<std::size_t>& found) {
  const std::size_t before = found.size();
  for (std::size_t col = 0; col < names.size(); ++col) {
    if (names[col] == entry) found.push_back(col);
  }
  if (found.size() > before) return;
  const auto position = [&](std::string_view text) {
    const std::size_t number =
        whole_number(text.substr(text.starts_with('-') ? 1 : 0)).value_or(cols + 1);
    const std::size_t col = text.starts_with('-') ? cols - number : number;
    if (col >= cols) {
      reject("there is no column ", quote(entry), "; the columns count from 0 to ", cols - 1,
             listed(names));
    }
    return col;
  };
  const std::size_t dots = entry.find("..");
  const std::size_t first = position(entry.substr(0, dots));
  const std::size_t last = dots == entry.npos ? first : position(entry.substr(dots + 2));
  if (last < first) reject("the columns ", quote(entry), " run backwards");
  for (std::size_t col = first; col <= last; ++col) found.push_back(col);
}

/// Equal names pair off in order.
std::vector<std::size_t> match_names(std::span<const std::string> wanted,
                                     std::span<const std::string> names) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> places;
  for (std::size_t col = names.size(); col-- > 0;) places[names[col]].push_back(col);
  std::vector<std::size_t> found;
  for (const std::string& name : wanted) {
    std::vector<std::size_t>& left = places[trimmed(name)];
    if (left.empty())
      reject("the column ", quote(name), " is needed, but there are only", listed(names));
    found.push_back(left.back());
    left.pop_back();
  }
  return found;
}

void remove_from(std::vector<std::size_t>& columns, const std::vector<std::size_t>& gone,
                 std::size_t cols) {
  std::vector<bool> is_gone(cols);
  for (const std::size_t col : gone) is_gone[col] = true;
  std::erase_if(columns, [&](std::size_t col) {
    const bool goes = is_gone[col];
    is_gone[col] = true;  // So does any repeat.
    return goes;
  });
}

}  // namespace

std::vector<std::size_t> find_columns(std::span<const std::string> entries,
                                      std::span<const std::string> names, std::size_t cols) {
  std::vector<std::size_t> found;
  for (const std::string& entry : entries) {
    std::string_view rest = entry;
    const bool is_list = !std::ranges::contains(names, entry);
    for (; is_list && rest.contains(','); rest.remove_prefix(rest.find(',') + 1)) {
      find_one(trimmed(rest.substr(0, rest.find(','))), names, cols, found);
    }
    find_one(trimmed(rest), names, cols, found);
  }
  return found;
}

std::vector<std::size_t> choose_columns(const Wishes& wishes, std::span<const std::string> names,
                                        std::size_t cols, std::vector<std::size_t> usual) {
  const Columns* like = wishes.like;
  if (like != nullptr && !like->names.empty() && !names.empty())
    return match_names(like->names, names);
  if (like != nullptr && like->file_cols == cols) return like->positions;
  if (!wishes.columns.empty()) {
    usual = find_columns(wishes.columns, names, cols);
  } else if (like != nullptr && like->positions.size() == cols) {
    usual.resize(cols);
    std::ranges::iota(usual, 0);
  }
  remove_from(usual, find_columns(wishes.ignored, names, cols), cols);
  if (like != nullptr && usual.size() != like->positions.size()) {
    reject("there are ", usual.size(), " columns of values, but ", like->positions.size(),
           " are needed", listed(like->names));
  }
  return usual;
}

std::string name_of(const Columns& columns, std::size_t col) {
  return columns.names.empty() ? std::to_string(columns.positions[col]) : columns.names[col];
}

}  // namespace nucleate::io
