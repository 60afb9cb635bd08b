#pragma once

#include <string_view>
#include <vector>

#include "io/text/records.hpp"

namespace nucleate::io {

/// The records of UTF-8 text, with the line end and the separator that its first lines show.
/// `is_ragged` is for rows that need not be of one length.
Records open_records(std::string_view text, bool is_ragged = false);

struct Line {
  Records before;  ///< Its next record is this one.
  std::size_t number;
  Fields fields;
};

/// The first records: enough to tell how a file is laid out.
std::vector<Line> first_lines(Records records);
/// The most common number of fields; in a tie, the largest.
std::size_t usual_width(const std::vector<Line>& lines);

}  // namespace nucleate::io
