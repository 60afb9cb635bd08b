#include "io/text/layout.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <unordered_set>

#include "core/errors.hpp"
#include "io/text/dialect.hpp"
#include "io/text/number_names.hpp"
#include "io/text/numbers.hpp"

namespace nucleate::io {
namespace {

/// A damaged first row, such as "1o", must be an error and not vanish as a header.
bool is_name(std::string_view field) {
  if (kind_of(field) <= CellKind::number) return false;
  const std::string_view cell = unquoted(field);
  const std::size_t start = cell.find_first_not_of("+-.$");
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  return start == cell.npos || std::isdigit(static_cast<unsigned char>(cell[start])) == 0 ||
         std::ranges::count_if(cell, is_letter) > 1 || kind_of(field) == CellKind::date;
}

std::size_t count_filled(const Fields& fields) {
  return std::ranges::count_if(fields, [](auto field) { return !unquoted(field).empty(); });
}

/// Benchmark sets and word2vec's files start with their numbers of rows and columns.
void skip_shape(Layout& layout) {
  Records records = layout.body;
  Fields shape;
  Fields row;
  if (records.dialect().separator != ' ' || !records.next()) return;
  records.split(shape);
  Records body = records;
  if (shape.size() != 2 || !whole_number(shape[0]) || !records.next()) return;
  records.split(row);
  const bool has_words = row.size() > 2 && whole_number(shape[1]) == row.size() - 1;
  if (!has_words && whole_number(shape[1]) != row.size()) return;
  if (row.size() <= 2) {
    // A few rows of small integers could match by chance.
    std::size_t rows = 1;
    while (records.next()) ++rows;
    if (whole_number(shape[0]) != rows || (row.size() == 2 && rows < 20)) return;
  }
  layout.notices.push_back(concat("line ", body.line(), " gives the shape and is not a row"));
  layout.promised_rows = whole_number(shape[0]);
  layout.body = body;
  if (has_words) layout.body.keep_comments_of_width(row.size());
}

class Heading {
 public:
  Heading(std::vector<Line> lines, std::span<const std::string> known_names)
      : lines_(std::move(lines)), known_names_(known_names), width_(usual_width(lines_)) {
    std::vector<std::ptrdiff_t> numbers(width_);
    std::vector<std::ptrdiff_t> texts(width_);
    std::vector<const Line*> usual;
    for (const Line& line : lines_) {
      if (line.fields.size() != width_) continue;
      usual.push_back(&line);
      cols_ = std::max(cols_, filled_width(line.fields));
    }
    model_ = usual[(usual.size() - 1) / 2];
    for (const Line* line : std::span(usual).subspan(usual.size() / 2)) {
      for (std::size_t col = 0; col < cols_; ++col) {
        const CellKind kind = kind_of(line->fields[col]);
        if (kind != CellKind::blank) ++(kind == CellKind::number ? numbers : texts)[col];
      }
    }
    for (std::size_t col = 0; col < cols_; ++col) {
      if (numbers[col] > 0 && numbers[col] >= texts[col]) numeric_.push_back(col);
    }
    starts_with_text_ = texts[0] > numbers[0];
  }

  void describe(std::optional<bool> has_header, Layout& layout) const {
    layout.cols = std::max<std::size_t>(cols_, 1);
    layout.model_line = model_->number;
    const std::size_t header =
        has_header == false ? lines_.size() : find_header(has_header.has_value());
    std::size_t first = header;
    if (header == lines_.size()) {
      for (first = 0; first + 1 < lines_.size() && is_title(lines_[first].fields);) ++first;
      if (!has_header) doubt_first_row(first, layout);
    }
    for (const Line& title : std::span(lines_).first(first)) {
      layout.notices.push_back(concat("line ", title.number, " is taken as a title"));
    }
    layout.body = lines_[first].before;
    if (header == first) {
      take_names(header, layout);
    } else if (!has_header) {
      take_names_from_comment(lines_[first], layout);
    }
    // Among words and names, # is one more.
    if (starts_with_text_ && (header == first || lines_[0].number == 1))
      layout.body.keep_comments_of_width(width_);
  }

 private:
  char separator() const { return lines_[0].before.dialect().separator; }
  NumberNames number_names(std::size_t i) const {
    return has_numbers_as_names(std::span(lines_).subspan(i), numeric_);
  }

  /// R leaves the column of row names out of the header.
  bool omits_first(const Fields& fields) const {
    if (fields.size() + 1 != width_ || cols_ != width_) return false;
    const bool is_numbered =
        separator() == '\t' ? whole_number(model_->fields[0]).has_value()
                            : separator() == ' ' && lines_.size() > 1 && lines_[1].fields[0] == "1";
    return model_->fields[0].starts_with('"') || (cols_ > 2 && (starts_with_text_ || is_numbered));
  }

  bool has_known_names(const Fields& fields) const {
    if (known_names_.empty() || fields.size() < known_names_.size()) return false;
    std::unordered_set<std::string> own;
    for (const std::string_view field : fields) own.insert(text_of(field));
    return std::ranges::all_of(known_names_,
                               [&](const std::string& name) { return own.contains(name); });
  }

  bool could_be_header(const Fields& fields) const {
    if (omits_first(fields)) return true;
    const std::size_t filled = count_filled(fields) + (unquoted(fields[0]).empty() ? 1 : 0);
    return fields.size() >= cols_ && filled_width(fields) <= width_ && 2 * filled > cols_;
  }

  enum class Look { header, row, neither };

  Look look_of(std::size_t i) const {
    const Fields& fields = lines_[i].fields;
    if (!could_be_header(fields)) return Look::neither;
    const std::size_t shift = omits_first(fields) ? 1 : 0;
    std::size_t names = 0;
    std::size_t texts = 0;
    std::size_t filled = 0;
    for (const std::size_t col : numeric_) {
      if (col < shift || is_missing(fields[col - shift])) continue;
      ++filled;
      names += is_name(fields[col - shift]) ? 1 : 0;
      texts += is_number(fields[col - shift]) ? 0 : 1;
    }
    if (2 * names > filled || (texts == filled && texts > 1) ||
        (shift == 1 && fields[0].starts_with('"')) || has_known_names(fields) ||
        number_names(i) == NumberNames::yes) {
      return Look::header;
    }
    if (numeric_.empty()) return std::ranges::any_of(fields, is_name) ? Look::header : Look::row;
    // Such as "Year;2024;;".
    const bool could_be_title =
        is_name(fields[0]) && (count_filled(fields) < cols_ || !starts_with_text_);
    return filled == 0 || could_be_title ? Look::neither : Look::row;
  }

  std::size_t find_header(bool is_certain) const {
    for (std::size_t i = 0; i < std::min<std::size_t>(lines_.size(), 20); ++i) {
      const Look look = look_of(i);
      if (look == Look::row && !is_certain) break;
      if (look == Look::neither) continue;
      // A title may have as many fields as the header, but is then set off from it.
      const bool is_set_off = i + 2 < lines_.size() && lines_[i + 1].number > lines_[i].number + 1;
      if (!is_set_off || numeric_.empty() || look_of(i + 1) != Look::header) return i;
    }
    return lines_.size();
  }

  bool is_title(const Fields& fields) const {
    const std::size_t numbers = std::ranges::count_if(fields, is_number);
    if (!is_name(fields[0]) || cols_ == 1) return !is_number(fields[0]) && fields.size() > width_;
    if (separator() != ' ') return numbers == 0 && count_filled(fields) < cols_;
    return fields.size() != cols_ && 2 * numbers < fields.size();
  }

  void doubt_first_row(std::size_t first, Layout& layout) const {
    const Line& row = lines_[first];
    if (number_names(first) == NumberNames::maybe) {
      layout.notices.push_back(
          concat("line ", row.number,
                 " counts up, and is taken as a row; if it is a header, add --header"));
    }
    const auto is_whole = [](std::string_view field) { return !field.contains('.'); };
    if (first > 0 && cols_ == 2 && separator() == ',' && lines_[first - 1].fields.size() == 1 &&
        std::ranges::all_of(model_->fields, is_whole)) {
      reject("line ", model_->number, " has a comma that could mark decimals or separate columns; ",
             "use a decimal point, or add --no-header if the line above the rows is a title");
    }
  }

  /// As NumPy's `savetxt` writes a header.
  void take_names_from_comment(const Line& row, Layout& layout) const {
    Records comments = row.before;
    comments.keep_comments_of_width(Records::kAnyWidth);
    std::string_view last;
    while (comments.next() && comments.line() < row.number) last = trimmed(comments.text());
    Records names(last.substr(std::min(last.find_first_not_of('#'), last.size())),
                  comments.dialect());
    if (!names.next()) return;
    Fields fields;
    names.split(fields);
    if (fields.size() != cols_ || std::ranges::any_of(fields, is_number)) return;
    for (const std::string_view field : fields) layout.names.push_back(text_of(field));
  }

  void take_names(std::size_t i, Layout& layout) const {
    const Line& header = lines_[i];
    if (omits_first(header.fields)) layout.names.emplace_back();
    for (const std::string_view field : header.fields) layout.names.push_back(text_of(field));
    layout.cols = std::max(layout.cols, filled_width(header.fields));
    layout.names.resize(layout.cols);
    if (numeric_.empty() || number_names(i) == NumberNames::yes) {
      layout.notices.push_back(concat(
          "line ", header.number, " is taken as column names; if it is a row, add --no-header"));
    }
    layout.body.next();
  }

  std::vector<Line> lines_;
  std::span<const std::string> known_names_;
  std::size_t width_;
  std::size_t cols_ = 0;  ///< The width, without the columns that trailing separators add.
  const Line* model_;
  std::vector<std::size_t> numeric_;
  bool starts_with_text_;
};

}  // namespace

void Layout::split(const Records& row, Fields& fields) const {
  row.split(fields);
  // With a field for every column, a blank between tabs is a missing cell. With more, the extra
  // tabs only align the numbers.
  if (filled_width(fields) > cols && row.dialect().separator == '\t') std::erase(fields, "");
  if (fields.size() < cols || filled_width(fields) > cols) {
    reject("line ", row.line(), " has ", fields.size(), " fields, but line ", model_line, " has ",
           cols);
  }
}

Layout find_layout(Records records, std::optional<bool> has_header,
                   std::span<const std::string> known_names) {
  Layout layout{records};
  skip_shape(layout);
  std::vector<Line> lines = first_lines(layout.body);
  if (lines.empty()) reject("there are no rows");
  if (records.dialect().separator == '\t') {
    const auto differs = [&](auto count) {
      return std::ranges::any_of(lines, [&](const Line& line) {
        return count(line.fields) != count(lines.back().fields);
      });
    };
    if (differs(filled_width) && !differs(count_filled) &&
        differs([](const Fields& fields) { return fields.size(); })) {
      for (Line& line : lines) std::erase(line.fields, "");
    }
  }
  Heading(std::move(lines), known_names)
      .describe(layout.promised_rows ? false : has_header, layout);
  return layout;
}

}  // namespace nucleate::io
