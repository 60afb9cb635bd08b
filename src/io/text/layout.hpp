// Where a table's rows start, and what comes above them: titles, a shape, or the columns' names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/records.hpp"

namespace nucleate::io {

struct Layout {
  Records body;
  std::size_t cols = 0;
  std::size_t model_line = 0;      ///< One that has that many fields.
  std::vector<std::string> names;  ///< Empty without a header.
  std::optional<std::size_t> promised_rows;
  std::vector<std::string> notices;

  /// Splits a row of the body into at least `cols` fields, or rejects it.
  void split(const Records& row, Fields& fields) const;
};

/// `has_header` overrules what the lines suggest. A line with all the `known_names` is a header.
Layout find_layout(Records records, std::optional<bool> has_header,
                   std::span<const std::string> known_names);

}  // namespace nucleate::io
