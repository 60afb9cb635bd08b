#include "io/text/cells.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <exception>
#include <utility>

#include "core/errors.hpp"
#include "core/workers.hpp"

namespace nucleate::io {
namespace {

constexpr std::size_t kChunkBytes = 1 << 20;

struct Chunk {
  Records records;
  std::size_t first_row;
  std::exception_ptr failure;
};

/// Takes a last row of totals out of the count, with any notes below it.
void leave_out_totals(Records tail, const Layout& layout, Cells& cells) {
  std::size_t line = 0;
  std::size_t count = 0;
  for (Fields fields; !layout.names.empty() && tail.next();) {
    tail.split(fields);
    const std::string first = lower_case(unquoted(fields[0]));
    if (first == "total" || first == "totals" || first == "grand total" || first == "sum" ||
        first == "all") {
      line = tail.line();
      count = 1;
    } else {
      count = count > 0 && filled_width(fields) == 1 && layout.cols > 1 ? count + 1 : 0;
    }
  }
  if (count == 0 || cells.rows < count + 2) return;
  cells.notices.push_back(concat("line ", line, " is taken as totals, and gets no label"));
  cells.rows -= count;
}

/// Counts the rows. Quotes make this a job for one thread, but it only looks for the line ends.
std::vector<Chunk> cut_into_chunks(const FileBytes& file, const Layout& layout, Cells& cells) {
  Records rows = layout.body;
  std::vector<Chunk> chunks{{rows, 0, {}}};
  Records tail = rows;
  for (Fields fields; rows.next();) {
    // A short row is refused now, so that the matrix cannot outgrow the text.
    if (rows.text().size() + 1 < layout.cols) layout.split(rows, fields);
    ++cells.rows;
    const std::string_view before = chunks.back().records.rest();
    if (before.size() - rows.rest().size() < kChunkBytes) continue;
    file.release(before.substr(0, before.size() - rows.rest().size()));
    tail = chunks.back().records;
    chunks.push_back({rows, cells.rows, {}});
  }
  if (cells.rows == 0) reject("there are no rows below the column names");
  if (layout.promised_rows.value_or(cells.rows) != cells.rows) {
    reject("the first line promises ", layout.promised_rows.value_or(0), " rows, but there are ",
           cells.rows);
  }
  leave_out_totals(tail, layout, cells);
  if (rows.empty_rows() > 0) {
    cells.notices.push_back(
        concat("rows of only empty cells are skipped and get no label: ", rows.empty_rows()));
  }
  return chunks;
}

/// Up to 15 digits are an exact double, as is the power of ten, so one division rounds them rightly
/// (Clinger, 1990). Returns where the number ends, or null if it is not of that kind.
const char* read_short_number(const char* at, const char* end, char mark, double& value) {
  static constexpr std::array kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = at != end && *at == '-';
  at += is_negative ? 1 : 0;
  std::uint64_t digits = 0;
  const auto read_digits = [&] {
    const char* const first = at;
    for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at)
      digits = 10 * digits + (*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t whole = read_digits();
  const bool has_mark = at != end && *at == mark;
  at += has_mark ? 1 : 0;
  const std::size_t decimals = read_digits();
  if (whole == 0 || whole + decimals >= kPowers.size() || has_mark != (decimals > 0) ||
      (at != end && (*at | ' ') == 'e'))
    return nullptr;
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[decimals];
  value =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | std::uint64_t{is_negative} << 63);
  return at;
}

class RowReader {
 public:
  RowReader(const Layout& layout, const Roles& roles, Cells& cells)
      : layout_(layout), roles_(roles), cells_(cells), mark_(roles.notation.certain_mark()) {}

  /// Returns whether the row has blanks.
  bool read(const Records& record, std::size_t row) {
    double* values = &cells_.values[row * roles_.positions.size()];
    if (mark_ != 0 && !record.has_quotes() && read_plain(record, row, values)) return false;
    layout_.split(record, fields_);
    bool has_blanks = false;
    for (std::size_t col = 0; col < layout_.cols; ++col) {
      const Role& role = roles_.by_column[col];
      if (role.keeps_cells()) cells_.kept[col][row] = fields_[col];
      if (!role.holds_numbers()) continue;
      values[role.place] = roles_.notation.read(fields_[col], record.line(), col);
      has_blanks = has_blanks || std::isnan(values[role.place]);
    }
    return has_blanks;
  }

 private:
  const char* read_number(const char* at, const char* end, double& value) {
    if (const char* rest = was_short_ ? read_short_number(at, end, mark_, value) : nullptr)
      return rest;
    if (mark_ != '.') return nullptr;
    const auto [rest, error] = std::from_chars(at, end, value);
    was_short_ = rest - at < 12;
    return error == std::errc{} && std::isfinite(value) ? rest : nullptr;
  }

  /// The usual row, in one pass. It gives up at anything else.
  bool read_plain(const Records& record, std::size_t row, double* values) {
    const char separator = record.dialect().separator;
    const auto ends_field = [&](char c) {
      return c == separator || (separator == ' ' && c == '\t');
    };
    const char* at = record.text().data();
    const char* const end = at + record.text().size();
    for (std::size_t col = 0; col < layout_.cols; ++col) {
      if (col > 0 && (at == end || !ends_field(*at++))) return false;
      while (at != end && (*at == ' ' || (separator == ' ' && *at == '\t'))) ++at;
      const Role& role = roles_.by_column[col];
      if (role.holds_numbers()) {
        at = read_number(at, end, values[role.place]);
        if (at == nullptr) return false;
        continue;
      }
      const char* const start = std::exchange(at, std::find_if(at, end, ends_field));
      if (start == at) return false;
      if (role.keeps_cells())
        cells_.kept[col][row] = trimmed({start, static_cast<std::size_t>(at - start)});
    }
    return std::all_of(at, end, [&](char c) { return c == separator || c == ' '; });
  }

  const Layout& layout_;
  const Roles& roles_;
  Cells& cells_;
  char mark_;
  bool was_short_ = true;
  Fields fields_;
};

}  // namespace

Cells read_cells(const FileBytes& file, const Layout& layout, const Roles& roles,
                 std::size_t n_threads) {
  Cells cells;
  std::vector<Chunk> chunks = cut_into_chunks(file, layout, cells);
  cells.values = Buffer<double>(cells.rows * roles.positions.size());
  for (const Role& role : roles.by_column)
    cells.kept.emplace_back(role.keeps_cells() ? cells.rows : 0);

  std::atomic<bool> has_blanks = false;
  std::atomic<std::size_t> failed = chunks.size();
  Workers({.n_threads = n_threads}).for_ranges({chunks.size(), 4 * kChunkBytes}, [&](Range range) {
    RowReader reader(layout, roles, cells);
    for (std::size_t i = range.begin; i < range.end && i < failed; ++i) {
      Records records = chunks[i].records;
      const std::size_t end =
          std::min(i + 1 < chunks.size() ? chunks[i + 1].first_row : cells.rows, cells.rows);
      try {
        for (std::size_t row = chunks[i].first_row; row < end && records.next(); ++row) {
          if (reader.read(records, row) && !has_blanks) has_blanks = true;
        }
      } catch (const std::invalid_argument&) {
        chunks[i].failure = std::current_exception();
        failed = i;
      }
      const std::string_view text = chunks[i].records.rest();
      file.release(text.substr(0, text.size() - records.rest().size()));
    }
  });
  for (const Chunk& chunk : chunks) {
    if (chunk.failure) std::rethrow_exception(chunk.failure);
  }
  cells.has_blanks = has_blanks;
  return cells;
}

}  // namespace nucleate::io
